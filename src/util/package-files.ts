import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The path of a file that ships with kbguard, by its alias in package.json's `imports`. */
export function packageFile(alias: `#${string}`): string {
  return fileURLToPath(import.meta.resolve(alias));
}

export function version(): string {
  return (JSON.parse(readFileSync(packageFile('#package.json'), 'utf8')) as { version: string }).version;
}
