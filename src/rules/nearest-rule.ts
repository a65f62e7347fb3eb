import { nearest, nearestFirst } from '../text/nearest.js';
import { RULES } from './index.js';

/** The id most like a wrong one, which may lack its policy or have the wrong one. */
export function nearestRule(written: string): string | undefined {
  const ids = RULES.map(({ id }) => id);
  const name = written.slice(written.indexOf('/') + 1);
  return ids.find((id) => id.endsWith(`/${name}`)) ?? nearest(written, ids) ?? nearestFirst(written, ids)[0];
}
