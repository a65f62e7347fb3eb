import { listed } from '../../util/phrases.js';
import type { Health } from '../../kubernetes/client/reflector.js';

export interface Logger {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
}

const GATHER_MS = 1000;

/** Logs parts of the state that fail and recover. An outage hits them all at once, so those with one cause share a line. */
export class HealthLog {
  readonly #failing = new Set<string>();
  readonly #gathered = new Map<string, Health>();
  #timer?: NodeJS.Timeout;

  constructor(private readonly logger: Logger) {}

  note(part: string, health: Health): void {
    if (health.status === 'pending') return;
    this.#gathered.set(part, health);
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const recovered: string[] = [];
    const byReason = new Map<string, string[]>();
    for (const [part, { reason }] of this.#gathered) {
      if (reason === undefined) {
        if (this.#failing.delete(part)) recovered.push(part);
        continue;
      }
      this.#failing.add(part);
      byReason.set(reason, [...(byReason.get(reason) ?? []), part]);
    }
    this.#gathered.clear();
    for (const [reason, resources] of byReason) {
      this.logger.warn({ resources, reason }, `skipping the checks that need ${listed(resources, 'or', 3)}`);
    }
    if (recovered.length > 0)
      this.logger.info({ resources: recovered }, `watching ${listed(recovered, 'and', 3)} again`);
  }
}
