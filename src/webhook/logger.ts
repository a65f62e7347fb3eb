import { destination, pino, stdTimeFunctions, type Logger } from 'pino';

const STANDARD_ERROR = 2;
/** If whatever collects the log stalls, lines past this are dropped, and reviews go on. */
const MOST_BUFFERED_BYTES = 8 * 1024 * 1024;

export function createLogger(level: string): Logger {
  return pino(
    { level, base: null, timestamp: stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    destination({ dest: STANDARD_ERROR, sync: false, maxLength: MOST_BUFFERED_BYTES }),
  );
}
