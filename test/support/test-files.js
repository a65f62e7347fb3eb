// The test files, by what they need.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const FOLDER = join(import.meta.dirname, '..');
const STARTS_PROGRAMS = /from '(node:child_process|.*\/(cli|webhook|processes|control-plane|programs)\.js)'/;

const all = readdirSync(FOLDER, { recursive: true })
  .filter((file) => file.endsWith('.test.js'))
  .map((file) => join(FOLDER, file))
  .sort();

/** Each of these starts servers or commands, and gets a process of its own. */
export const PROGRAM_TESTS = all.filter((file) => STARTS_PROGRAMS.test(readFileSync(file, 'utf8')));

export const UNIT_TESTS = all.filter((file) => !PROGRAM_TESTS.includes(file));
