// Runs every test file that starts no other program, in this one process, so that src/ is loaded only once.
// Arguments choose files by a part of their path: `npm run test:unit -- rules/storage`.
import t from 'tap';
import { UNIT_TESTS } from './support/test-files.js';

const wanted = process.argv.slice(2);
const files = UNIT_TESTS.filter((file) => wanted.length === 0 || wanted.some((part) => file.includes(part)));

t.setTimeout(0);
// The root test would end by itself whenever its queue ran empty between two files.
const loaded = {};
t.test('every file loads', () => new Promise((resolve) => (loaded.resolve = resolve)));
for (const file of files) await import(file);
loaded.resolve();
