// A feed keeps one part of the state up to date, and says how far it can be trusted.
import type { ClusterState } from '../cluster-state.js';
import type { Scope } from '../coverage.js';
import type { Kind } from '../kinds.js';
import { Mirror } from './mirror.js';
import { Reflector, type Health, type ReflectorContext } from './reflector.js';
import { operatorSettings, type Selection } from './selections.js';

export interface Feed {
  readonly part: Scope & { kind: Kind };
  readonly health: Health;
  readonly heardAt: number;
  stop(): void;
}

export interface FeedContext extends ReflectorContext {
  state: ClusterState;
  /** Takes a new feed on, or notes that its health may have changed. */
  update: (feed: Feed) => void;
  /** Stops a feed whose part no longer matters. */
  retire: (feed: Feed) => void;
}

/** A selection of a built-in kind. */
export class PlainFeed implements Feed {
  readonly mirror: Mirror;
  readonly #reflector: Reflector;

  constructor(
    context: FeedContext,
    readonly part: Selection,
    onChange?: () => void,
  ) {
    this.mirror = new Mirror(context.state, part);
    this.#reflector = new Reflector(context, part, this.mirror, () => {
      onChange?.();
      context.update(this);
    });
  }

  get health(): Health {
    return this.#reflector.health;
  }

  get heardAt(): number {
    return this.#reflector.heardAt;
  }

  stop(): void {
    this.#reflector.stop();
  }
}

/** The operators' Deployments in a namespace. It starts and retires feeds of the ConfigMaps that they name. */
export function operatorFeed(context: FeedContext, namespace: string): Feed {
  const settings = new Map<string | undefined, PlainFeed>();
  return new PlainFeed(context, { kind: 'Deployment', namespace }, () => {
    const named = operatorSettings(context.state, namespace);
    for (const selection of named.filter(({ name }) => !settings.has(name))) {
      const feed = new PlainFeed(context, selection);
      settings.set(selection.name, feed);
      context.update(feed);
    }
    for (const [name, feed] of settings) {
      if (named.some((selection) => selection.name === name)) continue;
      settings.delete(name);
      context.retire(feed);
      feed.mirror.clear();
    }
  });
}
