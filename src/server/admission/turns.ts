// Reviews take turns by namespace, so that one tenant's costly reviews hold up only that tenant.
import { memo } from '../../util/memo.js';

/** A review that takes longer than this is followed by a rest. */
const LONG_MS = 10;
/** The rest, as a share of that review's time. It lets a probe or another namespace's request get through its reads. */
const REST_SHARE = 0.1;

interface Queue {
  jobs: (() => void)[];
  restsUntil: number;
}

export class Turns {
  /** In the order of their next turns. */
  readonly #queues = new Map<string, Queue>();
  #isScheduled = false;
  #alarm?: NodeJS.Timeout;

  /** Runs `job` at once if nothing waits and none has run in this turn of the event loop. It must not throw. */
  take(namespace: string, job: () => void): void {
    const isIdle = !this.#isScheduled && this.#queues.size === 0;
    memo(this.#queues, namespace, () => ({ jobs: [], restsUntil: 0 })).jobs.push(job);
    if (isIdle) this.#runNext();
    this.#schedule();
  }

  #schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    clearTimeout(this.#alarm);
    setImmediate(() => {
      this.#isScheduled = false;
      this.#runNext();
    });
  }

  #runNext(): void {
    const start = performance.now();
    let wake = Infinity;
    for (const [namespace, queue] of this.#queues) {
      if (queue.restsUntil > start) {
        wake = Math.min(wake, queue.restsUntil);
        continue;
      }
      this.#queues.delete(namespace);
      const job = queue.jobs.shift();
      if (!job) continue;
      job();
      const end = performance.now();
      const isLong = end - start > LONG_MS;
      if (isLong) queue.restsUntil = end + (end - start) * REST_SHARE;
      if (isLong || queue.jobs.length > 0) this.#queues.set(namespace, queue);
      if (this.#queues.size > 0) this.#schedule();
      return;
    }
    if (wake < Infinity) this.#alarm = setTimeout(() => this.#schedule(), wake - start);
  }
}
