import type { Host } from './nodes.js';

/** The part of a node that is in none. */
export const NOWHERE = -1;

/** Nodes sorted into numbered parts: the domains of a topology key, or classes of like nodes. */
export class Partition {
  /** What each part's nodes have in common. */
  readonly values: string[] = [];
  /** One node of each part. */
  readonly samples: Host[] = [];
  /** How many nodes are in no part. */
  readonly outside: number = 0;
  /** No two nodes share a part. */
  readonly isPerHost: boolean;
  readonly #parts: Int32Array;

  constructor(hosts: readonly Host[], classify: (host: Host) => string | undefined) {
    const numbers = new Map<string, number>();
    this.#parts = new Int32Array(hosts.length).fill(NOWHERE);
    for (const host of hosts) {
      const value = classify(host);
      if (value === undefined) {
        this.outside++;
        continue;
      }
      if (!numbers.has(value)) {
        numbers.set(value, this.values.push(value) - 1);
        this.samples.push(host);
      }
      this.#parts[host.index] = numbers.get(value) ?? NOWHERE;
    }
    this.isPerHost = this.size + this.outside === hosts.length;
  }

  get size(): number {
    return this.values.length;
  }

  of(host: Host): number {
    return this.#parts[host.index] ?? NOWHERE;
  }

  /** The hosts that pass a test which is asked once for each part. Every host must be in a part. */
  keep(hosts: readonly Host[], test: (host: Host) => boolean): readonly Host[] {
    if (hosts.length <= this.size) return hosts.filter(test);
    const passes = this.samples.map(test);
    if (!passes.includes(false)) return hosts;
    return passes.includes(true) ? hosts.filter((host) => passes[this.of(host)]) : [];
  }

  /** Equal for two nodes that can trade places as far as these domains go. */
  trait(host: Host): number {
    return this.isPerHost ? Math.min(0, this.of(host)) : this.of(host);
  }
}

/** How many pods each domain of a topology holds. Pods on a node outside it are not counted. */
export class DomainCounts {
  total = 0;
  /** How many domains hold any. */
  occupied = 0;
  readonly #counts = new Map<number, number>();

  constructor(readonly topology: Partition) {}

  at(host: Host): number {
    return this.total === 0 ? 0 : this.in(this.topology.of(host));
  }

  in(domain: number): number {
    return this.#counts.get(domain) ?? 0;
  }

  add(host: Host, pods: number): void {
    const domain = this.topology.of(host);
    if (domain === NOWHERE) return;
    const before = this.in(domain);
    this.#counts.set(domain, before + pods);
    this.occupied += Math.sign(before + pods) - Math.sign(before);
    this.total += pods;
  }

  /** Equal for two nodes that can trade places as far as these counts go. */
  trait(host: Host): string {
    return `${this.topology.trait(host)}:${this.at(host)}`;
  }
}
