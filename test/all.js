// `npm test`: the unit tests in one process, and each other file in its own. Arguments are passed on to tap.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { PROGRAM_TESTS } from './support/test-files.js';

const given = process.argv.slice(2);
const files = given.some((each) => each.endsWith('.js'))
  ? []
  : [join(import.meta.dirname, 'unit.js'), ...PROGRAM_TESTS];
process.exitCode = spawnSync('tap', [...given, ...files], { stdio: 'inherit' }).status ?? 1;
