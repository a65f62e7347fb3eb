import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './programs.js';

const [, entrypoint] = /^ENTRYPOINT (.*)/m.exec(readFileSync(join(ROOT, 'Dockerfile'), 'utf8'));

/** The flags with which the image starts Node. */
export const IMAGE_FLAGS = JSON.parse(entrypoint).filter((word) => word.startsWith('--'));
