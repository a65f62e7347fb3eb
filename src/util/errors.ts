/** A fault in what the user gave us. It is shown as one message, with no stack trace, and the exit status is 2. */
export class InputError extends Error {
  constructor(
    message: string,
    readonly file?: string,
    readonly line?: number,
  ) {
    super(message);
  }

  /** `file:line: message`, with as much of the place as is known. */
  get located(): string {
    const place = [this.file, this.line].filter((part) => part !== undefined).join(':');
    return place ? `${place}: ${this.message}` : this.message;
  }
}

export function messageOf(error: unknown): string {
  if (error instanceof InputError) return error.located;
  return error instanceof Error ? error.message : String(error);
}
