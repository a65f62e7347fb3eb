// One start of one engine under one limit. Nothing enforces the limit: the trial ends when the engine passes it.
import { chownSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, start } from '../support/processes.js';
import { treeOf, unreclaimable } from './memory.js';
import { VALUE } from './workload.js';

const TRIAL_SECONDS = 420;
const SAMPLE_MILLISECONDS = 200;
// PostgreSQL and Elasticsearch refuse to run as root.
const USER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

const isAlive = (child) => child.pid && child.exitCode === null && !child.signalCode;

function owned(path) {
  if (USER.uid) chownSync(path, USER.uid, USER.gid);
  return path;
}

function signalTree(root, signal) {
  for (const pid of treeOf(root)) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}

/** What an engine's recipe is handed. Its programs run in `folder`, which is removed afterwards. */
class Trial {
  folder = owned(mkdtempSync(join(tmpdir(), 'kbguard-trial-')));
  port = freePort;
  server;
  /** The processes whose memory counts. */
  measured = [];
  #started = [];
  #over = new AbortController();

  /** `home` holds the engine's programs, and `limit` is in MiB. */
  constructor(home, limit) {
    this.home = home;
    this.limit = limit;
  }

  #options({ env, ...options } = {}) {
    const PATH = ['bin', 'usr/bin', 'usr/sbin'].map((part) => `${join(this.home, part)}:`).join('') + process.env.PATH;
    const libraries = ['usr/lib', 'usr/lib/x86_64-linux-gnu', 'usr/lib/aarch64-linux-gnu', 'lib/x86_64-linux-gnu'];
    const LD_LIBRARY_PATH = libraries.map((part) => join(this.home, part)).join(':');
    const own = { PATH, LD_LIBRARY_PATH, HOME: this.folder, JAVA_TOOL_OPTIONS: undefined, no_proxy: '*' };
    return { ...USER, cwd: this.folder, ...options, env: { ...own, ...env } };
  }

  /** Writes a file, and gives its whole path. */
  write(name, text) {
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    owned(dirname(path));
    writeFileSync(path, text);
    return owned(path);
  }

  /** Starts something that the engine needs, whose memory does not count. */
  beside(program, args, options) {
    this.#over.signal.throwIfAborted();
    const started = start(program, args.map(String), this.#options(options));
    this.#started.push({ ...started, signal: options?.killSignal ?? 'SIGKILL' });
    return started;
  }

  /** Starts the server that is measured. */
  serve(program, args, options) {
    this.server = this.beside(program, args, options);
    this.measured.push(this.server.child);
  }

  /** Runs a step that the engine's container takes before the server starts, so its memory counts. */
  prepare(program, args) {
    return this.call(program, args, { counts: true });
  }

  /** Runs a client to its end, and gives what it printed. */
  async call(program, args, { input = '', counts, ...options } = {}) {
    const started = this.beside(program, args, options);
    if (counts) this.measured.push(started.child);
    started.child.stdin.on('error', () => {}).end(input);
    const [status] = await started.ended;
    const { stdout, stderr } = started.output;
    if (status !== 0) throw new Error(`${program} ended with ${status}: ${(stdout + stderr).slice(-2000)}`);
    return stdout;
  }

  async http(port, path, { json, ...request } = {}) {
    const body = json && { method: 'POST', body: JSON.stringify(json) };
    const headers = { ...(json && { 'content-type': 'application/json' }), ...request.headers };
    const { signal } = this.#over;
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { ...body, ...request, headers, signal });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${text}`);
    return text;
  }

  /** Repeats `probe` until it neither throws nor gives false. */
  async until(probe) {
    for (; ; await sleep(1000, undefined, { signal: this.#over.signal })) {
      try {
        const result = await probe();
        if (result !== false) return result;
      } catch (error) {
        this.lastRefusal = error;
      }
    }
  }

  get log() {
    return this.server ? this.server.output.stdout + this.server.output.stderr : '';
  }

  logged(pattern) {
    return this.until(() => pattern.test(this.log));
  }

  async end() {
    this.#over.abort();
    const alive = this.#started.filter(({ child }) => isAlive(child));
    for (const { child, signal } of alive) signalTree(child.pid, signal);
    await Promise.race([Promise.allSettled(alive.map(({ ended }) => ended)), sleep(10_000, 0, { ref: false })]);
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Runs `work` with a trial, which is ended afterwards, and also on Ctrl-C. */
async function withTrial(home, limit, work) {
  const trial = new Trial(home, limit);
  const interrupt = () => trial.end().then(() => process.exit(130));
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    return await work(trial);
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    await trial.end();
  }
}

/** The outcome is `worked`, `exceeded` (the limit), `failed` or `timed out`. The peak is in MiB. */
export const attempt = (engine, home, limit) =>
  withTrial(home, limit, async (trial) => {
    let outcome;
    let error;
    let peak = 0;
    engine.run(trial).then(
      (read) => (outcome ??= engine.holdsNoData || read.includes(VALUE) ? 'worked' : 'failed'),
      (cause) => ([outcome, error] = [outcome ?? 'failed', cause]),
    );
    for (const end = Date.now() + TRIAL_SECONDS * 1000; !outcome;) {
      await sleep(SAMPLE_MILLISECONDS);
      peak = Math.max(peak, unreclaimable(trial.measured.filter(isAlive).flatMap(({ pid }) => treeOf(pid))));
      if (peak > limit) outcome = 'exceeded';
      else if (trial.server && !isAlive(trial.server.child)) outcome = 'failed';
      else if (Date.now() > end) outcome ??= 'timed out';
    }
    const why = `${(error ?? trial.lastRefusal)?.message ?? ''}\n${trial.log.slice(-2000)}`;
    return { outcome, peak: Math.ceil(peak), why };
  });
