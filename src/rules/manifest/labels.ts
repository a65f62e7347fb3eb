import { writtenParts } from '../../analysis/written-parts.js';
import { at } from '../../kubernetes/objects/field-path.js';
import { isLabelKey, isLabelValue, LABEL_KEY_FIX, LABEL_SYNTAX } from '../../kubernetes/objects/label-syntax.js';
import { quoted } from '../../util/phrases.js';
import type { Rule } from '../rule.js';

export const labels: Rule = {
  id: 'manifest/labels',
  action: 'deny',
  *check({ plan }) {
    for (const { component, part, path } of writtenParts(plan)) {
      for (const [key, value] of Object.entries(part.labels ?? {})) {
        const place = { component, subject: key, path: at(at(path, 'labels'), key) };
        if (!isLabelKey(key)) {
          yield {
            ...place,
            message: `${quoted(key)} is not a valid label key, so the pods would be refused.`,
            fix: LABEL_KEY_FIX,
          };
        } else if (!isLabelValue(value)) {
          yield {
            ...place,
            message: `${quoted(value)} is not a valid label value, so the pods would be refused.`,
            fix: `use ${LABEL_SYNTAX}, or make it an annotation.`,
          };
        }
      }
    }
  },
};
