import { pino, stdTimeFunctions, type Logger } from 'pino';
import { printable } from '../util/printable.js';

const MOST_BUFFERED_BYTES = 8 * 1024 * 1024;

/**
 * Node buffers what a pipe does not take, and does not wait for it at exit, as pino's own destination would. So if the
 * log's reader stalls, lines are lost past the limit, reviews go on, and a signal still ends the process.
 */
function write(line: string): void {
  // The escapes that `printable` writes are JSON's too, so a parser gets the original text.
  if (process.stderr.writableLength < MOST_BUFFERED_BYTES) process.stderr.write(`${printable(line.trimEnd())}\n`);
}

export function createLogger(level: string): Logger {
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base: null, timestamp: stdTimeFunctions.isoTime, formatters }, { write });
}
