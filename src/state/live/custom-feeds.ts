// Feeds of CRDs and of the kinds that they define, which may be installed, upgraded or removed at any time.
import type { Kind } from '../kinds.js';
import { CrdHolder } from './crd-holder.js';
import { discover, selectionsFor, unreadable } from './custom-kinds.js';
import type { Feed, FeedContext } from './feeds.js';
import { Mirror } from './mirror.js';
import { Reflector, type Health } from './reflector.js';
import { CRDS_IN_STATE, type Selection } from './selections.js';

const CRD = 'CustomResourceDefinition';

/** One CRD, without its schemas. It is a part of the state only if rules read it. */
export class CrdFeed extends Reflector {
  readonly holder: CrdHolder;
  /** Set by the feed of the kind that it defines. */
  notify?: () => void;

  constructor(context: FeedContext, name: string) {
    const holder = new CrdHolder(false);
    super(context, { kind: CRD, name }, holder, () => {
      this.notify?.();
      if (!CRDS_IN_STATE.includes(name)) return;
      if (holder.crd) context.state.put(CRD, holder.crd);
      else context.state.delete(CRD, name);
      context.update(this);
    });
    this.holder = holder;
  }
}

/** A custom kind, read in the versions that its CRD calls for. */
export class CustomFeed implements Feed {
  readonly part: Selection;
  readonly #stopped = new AbortController();
  #reflectors: Reflector[] = [];
  /** What the reflectors were started for. */
  #purpose?: string;
  #unreadable = false;

  constructor(
    private readonly context: FeedContext,
    kind: Kind,
    private readonly crd: CrdFeed,
  ) {
    this.part = { kind };
    crd.notify = () => this.#follow();
  }

  get health(): Health {
    if (this.#unreadable) return { status: 'stale', reason: unreadable(this.part.kind) };
    // That the kind is absent is a fact only while the watch on its CRD would show it arrive.
    if (this.#reflectors.length === 0) return this.crd.health;
    return this.#reflectors.find(({ health }) => health.status !== 'known')?.health ?? { status: 'known' };
  }

  get heardAt(): number {
    const sources = this.#reflectors.length > 0 ? this.#reflectors : [this.crd];
    return Math.min(...sources.map(({ heardAt }) => heardAt));
  }

  stop(): void {
    this.#stopped.abort();
    for (const source of [this.crd, ...this.#reflectors]) source.stop();
  }

  #follow(): void {
    const { holder, health } = this.crd;
    if (health.status === 'forbidden') return void this.#discover();
    // A new schema changes what is pruned, so every edition is listed anew, even in the same version.
    if (health.status === 'known')
      this.#read(holder.crd ? selectionsFor(this.part.kind, holder.crd) : [], holder.edition);
    this.context.update(this);
  }

  /** Runs each time that the CRD is refused. */
  async #discover(): Promise<void> {
    const { signal } = this.#stopped;
    const selections = await discover(this.context.connection, this.part.kind, signal).catch(() => undefined);
    if (signal.aborted || this.crd.health.status !== 'forbidden') return;
    if (selections) this.#read(selections, this.crd.holder.edition);
    this.context.update(this);
  }

  #read(selections: Selection[] | undefined, edition: string | undefined): void {
    const purpose = JSON.stringify([selections, edition]);
    if (purpose === this.#purpose) return;
    const { context } = this;
    this.#purpose = purpose;
    this.#unreadable = !selections;
    for (const reflector of this.#reflectors) reflector.stop();
    this.#reflectors = (selections ?? []).map(
      (selection) =>
        new Reflector(context, selection, new Mirror(context.state, selection), () => context.update(this)),
    );
    if (this.#reflectors.length === 0) new Mirror(context.state, this.part).clear();
  }
}
