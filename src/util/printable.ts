// Controls, line and paragraph separators, marks that set the direction of text, and what XML cannot hold.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\ufffe\uffff]/gu;

/** Text from outside as one line that cannot drive a terminal or a CI runner, which obeys `##[` anywhere in a line. */
export function printable(text: string): string {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(UNPRINTABLE, escape).replaceAll('##[', `##${escape('[')}`);
}
