import { printable } from '../util/printable.js';

export function wantsColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== '0' : process.stdout.isTTY && TERM !== 'dumb';
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Writes to standard error, where everything but a report goes. */
export function complain(message: string): void {
  process.stderr.write(`kbguard: ${printable(message)}\n`);
}
