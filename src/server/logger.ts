import { destination, pino, stdTimeFunctions, type Logger } from 'pino';

const STANDARD_ERROR = 2;
/** Writing each line on its own costs as much as sending the reply, so a line waits a moment for others. */
const BATCH_MS = 20;
const MOST_BUFFERED_BYTES = 8 * 1024 * 1024;

/** If the log's reader stalls or its disk is full, lines are lost and reviews go on. */
export function createLogger(level: string): Logger {
  const stream = destination({ dest: STANDARD_ERROR, sync: false, maxLength: MOST_BUFFERED_BYTES });
  stream.on('error', () => {});
  let batch = '';
  function flush(): void {
    stream.write(batch);
    batch = '';
  }
  function write(line: string): void {
    if (batch === '') setTimeout(flush, BATCH_MS);
    batch += line;
  }
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base: null, timestamp: stdTimeFunctions.isoTime, formatters }, { write });
}
