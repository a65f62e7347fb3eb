import type { Config } from '../config/config.js';
import { RESTORE_LABEL } from '../kubeblocks/api/labels.js';
import { matchesWildcard } from '../util/wildcard.js';
import type { Review } from './verdict.js';

/** A restore arrives in any order, so it only gets warnings. Anybody can write the label, so the user counts too. */
export function restoreExcuse(
  labels: Record<string, string> | undefined,
  { user = '' }: Review,
  { tenants }: Config,
): string | undefined {
  const isRestore =
    labels?.[RESTORE_LABEL] !== undefined && tenants.restoreUsers.some((pattern) => matchesWildcard(pattern, user));
  return isRestore ? 'this is a restore' : undefined;
}
