// Runs every test file that starts no other program, in this one process, so that src/ is loaded only once.
// Arguments choose files by a part of their path: `npm run test:unit -- rules/storage`.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

// Tests that need a real control plane then skip themselves.
process.env.KBGUARD_TEST_UNIT = '1';

const STARTS_PROGRAMS = /from '(node:child_process|.*\/support\/(cli|webhook|processes)\.js)'/;
const wanted = process.argv.slice(2);
const files = readdirSync(import.meta.dirname, { recursive: true })
  .filter((file) => file.endsWith('.test.js') && (wanted.length === 0 || wanted.some((part) => file.includes(part))))
  .map((file) => join(import.meta.dirname, file))
  .filter((file) => !STARTS_PROGRAMS.test(readFileSync(file, 'utf8')))
  .sort();

const { default: t } = await import('tap');
t.setTimeout(0);
// The root test would end by itself whenever its queue ran empty between two files.
const loaded = {};
t.test('every file loads', () => new Promise((resolve) => (loaded.resolve = resolve)));
for (const file of files) await import(file);
loaded.resolve();
