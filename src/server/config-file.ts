import { readFile } from 'node:fs/promises';
import type { Config } from '../config/config.js';
import { overDefaults } from '../config/defaults.js';
import { loadConfig } from '../config/load.js';
import { RULE_IDS } from '../rules/index.js';
import { pause } from '../util/pause.js';

/** A mounted ConfigMap changes by a swap of symbolic links, which file events miss. */
const POLL_MS = 1000;

export interface ConfigListener {
  changed(config: Config): void;
  /** Once for each bad version of the file. */
  failed(error: unknown): void;
}

export interface ConfigFile {
  initial: Config;
  /** Reports each later version, until `signal` aborts. */
  follow(signal: AbortSignal, listener: ConfigListener): Promise<void>;
}

export async function openConfig(path: string | undefined, pollMs = POLL_MS): Promise<ConfigFile> {
  if (path === undefined) return { initial: overDefaults(), follow: () => Promise.resolve() };
  // An unreadable file is one more version, and loadConfig says what is wrong with it.
  const contents = () => readFile(path, 'latin1').catch(() => undefined);
  // Read before loading, so that a change between the two is seen by the next poll.
  let seen = await contents();
  return {
    initial: await loadConfig(path, RULE_IDS),
    async follow(signal, listener) {
      while (await pause(pollMs, signal)) {
        const current = await contents();
        if (current === seen) continue;
        seen = current;
        try {
          listener.changed(await loadConfig(path, RULE_IDS));
        } catch (error) {
          listener.failed(error);
        }
      }
    },
  };
}
