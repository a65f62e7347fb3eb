// What the Clusters that are checked together add to their namespace's quotas.
import type { Facts } from '../facts.js';
import { allCharges, type Charge } from './charges.js';

export type Addition = Pick<Charge, 'quota' | 'key' | 'added'>;

/** Only the figures, so that a tally does not keep every plan alive. */
export const additionsOf = (facts: Facts): Addition[] =>
  facts.plan.exceededLimit ? [] : allCharges(facts).map(({ quota, key, added }) => ({ quota, key, added }));

const keyOf = ({ quota, key }: Addition) => `${quota} ${key}`;

/** For one namespace. A Cluster counts once by its name, as a later apply replaces an earlier one. */
export class Tally {
  readonly #byCluster = new Map<string, Addition[]>();
  readonly #sums = new Map<string, number>();

  get names(): string[] {
    return [...this.#byCluster.keys()];
  }

  /** What the Clusters, apart from any of this name, add under the same limit. */
  besides(cluster: string, charge: Addition): number {
    const own = this.#byCluster.get(cluster)?.find((each) => keyOf(each) === keyOf(charge));
    return (this.#sums.get(keyOf(charge)) ?? 0) - (own?.added ?? 0);
  }

  count(cluster: string, additions: Addition[]): void {
    for (const each of this.#byCluster.get(cluster) ?? []) this.#add(each, -each.added);
    for (const each of additions) this.#add(each, each.added);
    if (additions.some(({ added }) => added !== 0)) this.#byCluster.set(cluster, additions);
    else this.#byCluster.delete(cluster);
  }

  #add(addition: Addition, amount: number): void {
    this.#sums.set(keyOf(addition), (this.#sums.get(keyOf(addition)) ?? 0) + amount);
  }
}
