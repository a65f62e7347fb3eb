// kubectl reads YAML 1.1 in the dialect of go-yaml v2: `off` is false, `010` is 8, and a date stays text. No library's
// schema matches it, and reading `n` or `1.10` otherwise would judge a value that the cluster never sees.
import { FAILSAFE_SCHEMA, Type } from 'js-yaml';

const TRUE = /^(?:y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(?:n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;
const NULL = /^(?:|~|null|Null|NULL)$/;
const PREFIXED = /^([-+]?)(0[xX][\da-fA-F]+|0[oO]?[0-7]+|0[bB][01]+)$/;
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;

function numberOf(written: string): number {
  if (!/^[-+.\d]/.test(written)) return NaN;
  const plain = written.replaceAll('_', '');
  const [, sign, digits] = PREFIXED.exec(plain) ?? [];
  if (digits) return Number(digits.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1 : 1);
  return DECIMAL.test(plain) ? Number(plain) : NaN;
}

function scalar(name: string, resolve: (written: string) => boolean, construct: (written: string) => unknown): Type {
  return new Type(`tag:yaml.org,2002:${name}`, {
    kind: 'scalar',
    resolve: (written: string | null) => resolve(written ?? ''),
    construct: (written: string | null) => construct(written ?? ''),
  });
}

const always = () => true;
const isNull = (text: string) => NULL.test(text);
const isTrue = (text: string) => TRUE.test(text);
const isBoolean = (text: string) => text.length <= 5 && (isTrue(text) || FALSE.test(text));
const isNumber = (text: string) => Number.isFinite(numberOf(text));
const isMerge = (text: string) => text === '<<';
const fromBase64 = (text: string) => Buffer.from(text, 'base64').toString();

/** The value of a scalar without quotes. */
export function plainValue(text: string): string | number | boolean | null {
  if (isNull(text)) return null;
  return isBoolean(text) ? isTrue(text) : isNumber(text) ? numberOf(text) : text;
}

/** Each `<<` is read as a key of its own that starts with this, so that yaml.ts can merge in the order written. */
export const MERGE_KEY = '\0<<';
let merges = 0;

export const KUBECTL_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar('null', isNull, () => null),
    scalar('bool', isBoolean, isTrue),
    scalar('float', isNumber, numberOf),
    scalar('merge-key', isMerge, () => `${MERGE_KEY}${merges++}`),
  ],
  explicit: [
    scalar('int', isNumber, numberOf),
    scalar('binary', always, fromBase64),
    // Any other tag is ignored.
    ...(['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true })),
  ],
});
