import { nearest, nearestFirst } from '../util/nearest.js';

/** The id most like a wrong one, which may lack its policy or have the wrong one. */
export function nearestRule(written: string, ids: readonly string[]): string | undefined {
  const name = written.slice(written.indexOf('/') + 1);
  return ids.find((id) => id.endsWith(`/${name}`)) ?? nearest(written, ids) ?? nearestFirst(written, ids)[0];
}
