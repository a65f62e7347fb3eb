import type { Kind } from './kinds.js';

/** `stale` and `forbidden` are failures of a live source. `unknown` only means that nobody supplied the kind. */
export type Knowledge = 'known' | 'unknown' | 'stale' | 'forbidden';

/** A whole kind, its objects in one namespace, or one object. */
export interface Scope {
  namespace?: string;
  name?: string;
}

export type Failure = 'stale' | 'forbidden';

export const isFailure = (knowledge: Knowledge): knowledge is Failure =>
  knowledge === 'stale' || knowledge === 'forbidden';

const keyOf = (namespace = '', name = '') => `${namespace}/${name}`;

/** Which parts of the cluster the state can speak for. Outside them, a missing object proves nothing. */
export class Coverage {
  readonly #marks = new Map<Kind, Map<string, Knowledge>>();
  readonly #failures = new Map<Kind, Failure | undefined>();

  set(kind: Kind, knowledge: Knowledge, { namespace, name }: Scope = {}): void {
    const marks = this.#marks.get(kind) ?? new Map<string, Knowledge>();
    this.#marks.set(kind, marks.set(keyOf(namespace, name), knowledge));
    if (isFailure(knowledge) || this.failure(kind)) this.#failures.set(kind, [...marks.values()].find(isFailure));
  }

  /** The narrowest mark that covers the scope decides. */
  of(kind: Kind, scope?: Scope): Knowledge {
    const marks = this.#marks.get(kind);
    if (!marks) return 'unknown';
    const whole = marks.get('/');
    if (!scope || (whole && marks.size === 1)) return whole ?? 'unknown';
    return marks.get(keyOf(scope.namespace, scope.name)) ?? marks.get(keyOf(scope.namespace)) ?? whole ?? 'unknown';
  }

  /** How any part of the kind has failed, if one has. */
  failure(kind: Kind): Failure | undefined {
    return this.#failures.get(kind);
  }
}
