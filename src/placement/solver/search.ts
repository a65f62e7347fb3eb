// An exhaustive search over the orders in which pods may arrive and the nodes that they may get.
import type { Host } from '../cluster/nodes.js';
import { memo } from '../memo.js';
import { rejection, type Board, type Move, type Row } from './board.js';
import type { Budget } from './budget.js';

export type Answer = 'fits' | 'impossible' | 'unknown';

/** Classes of nodes that can trade places: no filter tells them apart for any of the pods. */
function likeHosts({ rows }: Board, budget: Budget): Host[][] | undefined {
  const lists = [...new Set(rows.map(({ hosts }) => hosts))];
  const checks = [...new Set(rows.flatMap((row) => row.checks))];
  const listsOf = new Map<Host, number[]>();
  for (const [number, hosts] of lists.entries()) {
    budget.spend(hosts.length);
    if (budget.isSpent) return undefined;
    for (const host of hosts) memo(listsOf, host, () => []).push(number);
  }
  budget.spend(listsOf.size * checks.length);
  if (budget.isSpent) return undefined;
  const classes = new Map<string, Host[]>();
  for (const [host, numbers] of listsOf) {
    memo(classes, `${numbers.join()}|${checks.map((check) => check.trait(host)).join('|')}`, () => []).push(host);
  }
  return [...classes.values()];
}

class Search {
  /** The numbers of the rows that have pods on a node, once for each pod, in ascending order. */
  readonly #contents = new Map<Host, number[]>();
  readonly #classOf = new Map<Host, number>();
  readonly #numbers: Map<Row, number>;
  readonly #open = new Map<readonly Host[], Host[][]>();
  readonly #seen = new Set<string>();
  readonly #interleaved: Row[];

  constructor(
    private readonly board: Board,
    private readonly classes: Host[][],
    private readonly budget: Budget,
  ) {
    classes.forEach((hosts, number) => hosts.forEach((host) => this.#classOf.set(host, number)));
    this.#numbers = new Map(board.rows.map((row, number) => [row, number]));
    this.#interleaved = board.rows.filter(({ checks }) => checks.some((check) => check.interleaves));
  }

  run(): Answer {
    const path = [this.#moves()];
    for (let options = path.at(-1); options; options = path.at(-1)) {
      if (this.budget.isSpent) return 'unknown';
      const next = options.next();
      if (next.done) {
        path.pop();
        this.#undo();
        continue;
      }
      this.#play(next.value);
      if (this.board.unplaced === 0) return 'fits';
      if (this.#isNewPosition()) path.push(this.#moves());
      else this.#undo();
    }
    return 'impossible';
  }

  /** Pods whose order matters go first, in every order. The rest gain nothing by coming early, so one order will do. */
  *#moves(): Generator<Move> {
    const waiting = this.#interleaved.filter(({ left }) => left > 0);
    const others = this.board.rows.filter(({ left }) => left > 0);
    this.budget.spend(others.length);
    for (const row of waiting.length > 0 ? waiting : others.slice(0, 1)) {
      for (const hosts of this.#classesOpenTo(row)) {
        for (const host of this.#distinct(hosts)) if (!rejection(row, host)) yield { row, host };
      }
    }
  }

  #classesOpenTo({ hosts }: Row): Host[][] {
    return memo(this.#open, hosts, () =>
      [...new Set(hosts.map((host) => this.#classOf.get(host) ?? 0))].map((number) => this.classes[number] ?? []),
    );
  }

  /** One node of a class for each different content. Its nodes are taken into use in order, so the first empty one ends it. */
  #distinct(hosts: Host[]): Iterable<Host> {
    const byContent = new Map<string, Host>();
    for (const host of hosts) {
      this.budget.spend(1);
      const content = this.#contents.get(host);
      byContent.set(content?.join() ?? '', host);
      if (!content) break;
    }
    return byContent.values();
  }

  /** Positions that differ only in the order of their moves, or by like nodes trading places, are searched once. */
  #isNewPosition(): boolean {
    this.budget.spend(this.#contents.size);
    const parts: string[] = [];
    for (const [host, content] of this.#contents) parts.push(`${this.#classOf.get(host)}:${content.join()}`);
    const before = this.#seen.size;
    return this.#seen.add(parts.sort().join(' ')).size > before;
  }

  #play(move: Move): void {
    this.board.play(move);
    const content = memo(this.#contents, move.host, () => []);
    content.push(this.#numbers.get(move.row) ?? 0);
    content.sort((a, b) => a - b);
    this.budget.spend(content.length);
  }

  #undo(): void {
    const move = this.board.moves.at(-1);
    if (!move) return;
    this.board.undo();
    const content = this.#contents.get(move.host) ?? [];
    content.splice(content.indexOf(this.#numbers.get(move.row) ?? 0), 1);
    if (content.length === 0) this.#contents.delete(move.host);
  }
}

/** Searches from an empty board. */
export function search(board: Board, budget: Budget): Answer {
  const classes = likeHosts(board, budget);
  return classes ? new Search(board, classes, budget).run() : 'unknown';
}
