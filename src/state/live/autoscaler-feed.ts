import type { ApiObject } from '../../kubernetes/client/list-watch.js';
import { SelectionFeed, type Feed, type FeedContext } from './feeds.js';
import { Mirror } from './mirror.js';
import { AUTOSCALER_STATUS, USUAL_AUTOSCALER_STATUS, type Selection } from './selections.js';

/** The autoscaler deletes its status when it stops, and writes it again once its next pod has started and leads. */
const REMEMBERED_MS = 10 * 60_000;

/** Keeps a deleted object for some minutes more. */
export class LingeringMirror extends Mirror {
  /** By namespace, since all have one name. */
  readonly #leaving = new Map<string | undefined, NodeJS.Timeout>();

  override put(object: ApiObject): void {
    this.#cancel(object);
    super.put(object);
  }

  override remove(object: ApiObject): void {
    const { namespace } = object.metadata;
    if (this.#leaving.has(namespace)) return;
    const forget = () => {
      this.#cancel(object);
      super.remove(object);
    };
    this.#leaving.set(namespace, setTimeout(forget, REMEMBERED_MS).unref());
  }

  #cancel({ metadata: { namespace } }: ApiObject): void {
    clearTimeout(this.#leaving.get(namespace));
    this.#leaving.delete(namespace);
  }
}

/** The cluster autoscaler's status in any namespace, or in the usual one if kbguard may look only there. */
export function autoscalerFeed(context: FeedContext, selection: Selection = AUTOSCALER_STATUS): Feed {
  const feed: Feed = new SelectionFeed(context, selection, new LingeringMirror(context.state, selection), () => {
    if (feed.health.status !== 'forbidden' || selection.namespace) return context.update(feed);
    context.retire(feed);
    context.update(autoscalerFeed(context, USUAL_AUTOSCALER_STATUS));
  });
  return feed;
}
