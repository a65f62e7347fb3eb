import { childPath } from '../../kubernetes/shape.js';
import { quoted } from '../../text/phrases.js';
import type { Rule } from '../rule.js';
import { writtenParts } from './written-parts.js';

const WORD = '[A-Za-z0-9](?:[-\\w.]{0,61}[A-Za-z0-9])?';
const VALUE = new RegExp(`^(?:${WORD})?$`);
const KEY = new RegExp(`^(?:[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?/)?${WORD}$`);
const ALLOWED = 'at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';

export const labels: Rule = {
  id: 'manifest/labels',
  action: 'deny',
  *check({ plan }) {
    for (const { component, part, path } of writtenParts(plan)) {
      for (const [key, value] of Object.entries(part.labels ?? {})) {
        const place = { component, subject: key, path: childPath(`${path}.labels`, key) };
        if (!KEY.test(key)) {
          yield {
            ...place,
            message: `${quoted(key)} is not a valid label key, so the pods would be refused.`,
            fix: `after an optional "domain/", use ${ALLOWED}.`,
          };
        } else if (!VALUE.test(value)) {
          yield {
            ...place,
            message: `${quoted(value)} is not a valid label value, so the pods would be refused.`,
            fix: `use ${ALLOWED}, or make it an annotation.`,
          };
        }
      }
    }
  },
};
