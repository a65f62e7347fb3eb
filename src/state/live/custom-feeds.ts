// Feeds of CRDs and of the kinds that they define, which may be installed, upgraded or removed at any time.
import type { Health } from '../../kubernetes/client/reflector.js';
import type { Kind } from '../kinds.js';
import { CrdStore } from './crd-store.js';
import { discover, selectionsFor, unreadable } from './custom-kinds.js';
import { SelectionFeed, type Feed, type FeedContext } from './feeds.js';
import { Mirror } from './mirror.js';
import { CRDS_IN_STATE, type Selection } from './selections.js';

const CRD = 'CustomResourceDefinition';

/** One CRD, without its schemas. It is a part of the state only if rules read it. */
export class CrdFeed extends SelectionFeed {
  readonly latest: CrdStore;
  /** Set by the feed of the kind that it defines. */
  notify?: () => void;

  constructor(context: FeedContext, name: string) {
    const latest = new CrdStore({ keepSchemas: false });
    super(context, { kind: CRD, name }, latest, () => {
      this.notify?.();
      if (!CRDS_IN_STATE.includes(name)) return;
      if (latest.crd) context.state.put(CRD, latest.crd);
      else context.state.delete(CRD, name);
      context.update(this);
    });
    this.latest = latest;
  }
}

/** A custom kind, read in the versions that its CRD calls for. */
export class CustomFeed implements Feed {
  readonly part: Selection;
  readonly #stopped = new AbortController();
  /** One feed for each API version that is read. */
  #versions: Feed[] = [];
  /** The selections and the CRD's generation that those feeds were started for. */
  #startedFor?: string;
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
    // The kind is not installed. That stays certain only while the watch on its CRD works.
    if (this.#versions.length === 0) return this.crd.health;
    return this.#versions.find(({ health }) => health.status !== 'known')?.health ?? { status: 'known' };
  }

  get heardAt(): number {
    const sources = this.#versions.length > 0 ? this.#versions : [this.crd];
    return Math.min(...sources.map(({ heardAt }) => heardAt));
  }

  stop(): void {
    this.#stopped.abort();
    for (const source of [this.crd, ...this.#versions]) source.stop();
  }

  #follow(): void {
    const { latest, health } = this.crd;
    if (health.status === 'forbidden') return void this.#discover();
    // A new schema changes what is pruned, so each generation of the CRD is listed anew, even in the same version.
    if (health.status === 'known')
      this.#read(latest.crd ? selectionsFor(this.part.kind, latest.crd) : [], latest.generation);
    this.context.update(this);
  }

  /** For a user who may not read the CRD. It runs again at each refusal, and so notices an upgrade. */
  async #discover(): Promise<void> {
    const { signal } = this.#stopped;
    const selections = await discover(this.context.connection, this.part.kind, signal).catch(() => undefined);
    if (signal.aborted || this.crd.health.status !== 'forbidden') return;
    if (selections) this.#read(selections, this.crd.latest.generation);
    this.context.update(this);
  }

  #read(selections: Selection[] | undefined, generation: string | undefined): void {
    const target = JSON.stringify([selections, generation]);
    if (target === this.#startedFor) return;
    const { context } = this;
    this.#startedFor = target;
    this.#unreadable = !selections;
    for (const feed of this.#versions) feed.stop();
    this.#versions = (selections ?? []).map(
      (selection) =>
        new SelectionFeed(context, selection, new Mirror(context.state, selection), () => context.update(this)),
    );
    if (this.#versions.length === 0) new Mirror(context.state, this.part).clear();
  }
}
