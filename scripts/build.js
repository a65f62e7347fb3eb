// dist/ is the program, bundled so that a command loads few files. build/ mirrors src/ for the tests to import.
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const common = { absWorkingDir: root, platform: 'node', format: 'esm', target: 'node20', logLevel: 'warning' };
const sources = readdirSync(join(root, 'src'), { recursive: true }).filter((file) => file.endsWith('.ts'));

for (const folder of ['dist', 'build']) rmSync(join(root, folder), { recursive: true, force: true });
await Promise.all([
  build({ ...common, entryPoints: sources.map((file) => join('src', file)), outbase: 'src', outdir: 'build' }),
  build({
    ...common,
    entryPoints: { kbguard: 'src/cli/main.ts' },
    outdir: 'dist',
    bundle: true,
    splitting: true,
    packages: 'external',
  }),
]);
chmodSync(join(root, 'dist/kbguard.js'), 0o755);
