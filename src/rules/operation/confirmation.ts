// How a user says that data is meant to go. It is no waiver, so no configuration forbids it.
import { commaSeparated, CONFIRM_DELETE_ANNOTATION } from '../../kubeblocks/api/labels.js';
import type { ObjectContext } from '../rule.js';

/** Only the object under review can confirm: what an earlier edit left on the Cluster does not speak for a request. */
export function isConfirmed(component: string, { request, plan }: ObjectContext): boolean {
  const annotations = (request?.ops ?? plan?.written)?.metadata.annotations;
  return commaSeparated(annotations?.[CONFIRM_DELETE_ANNOTATION]).includes(component);
}

export function howToConfirm(component: string, object: 'Cluster' | 'request'): string {
  return `If the data is meant to go, annotate the ${object} with "${CONFIRM_DELETE_ANNOTATION}: ${component}".`;
}
