const WORD = '[A-Za-z0-9](?:[-\\w.]{0,61}[A-Za-z0-9])?';
const VALUE = new RegExp(`^(?:${WORD})?$`);
// In the prefix, a dot stands only between letters or digits.
const KEY = new RegExp(`^(?:[a-z0-9](?:(?:[-a-z0-9]|(?<=[a-z0-9])\\.(?=[a-z0-9])){0,251}[a-z0-9])?/)?${WORD}$`);

export const LABEL_SYNTAX = 'at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';
export const LABEL_KEY_FIX = `after an optional "domain/" in lower case, use ${LABEL_SYNTAX}.`;

export const isLabelKey = (text: string) => KEY.test(text);
export const isLabelValue = (text: string) => VALUE.test(text);
