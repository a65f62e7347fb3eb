// The library bounds an expression's size but not its work, and its `matches` backtracks. So before an expression
// runs, its loops are made to pay for their range, and `matches` becomes RE2's, as it is in Kubernetes.
import type { ASTNode, Environment } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { Budget } from '../../util/budget.js';
import { childrenOf, nodesOf, spliced, type Splice } from './syntax.js';

export const BUDGET = '_budget';
const METERED = `.metered(${BUDGET})`;
const LINEAR = 'matchesInLinearTime';
const STEPS_PER_ITEM = 10;
const LONGEST_PATTERN = 512;

/** Their work grows with what they are called on. */
const COSTLY = /^(all|exists|exists_one|map|filter|matches|contains|split|join|indexOf|lastIndexOf|\w+Ascii)$/;

const patterns = new LRUCache<string, RE2JS>({ max: 256, memoMethod: (pattern) => RE2JS.compile(pattern) });

export function patternOf(pattern: string): RE2JS {
  if (pattern.length > LONGEST_PATTERN) throw new Error(`a pattern may have ${LONGEST_PATTERN} characters at most`);
  return patterns.memo(pattern);
}

function stepsFor(value: unknown): number {
  if (typeof value === 'string') return value.length >> 2;
  return STEPS_PER_ITEM * (Array.isArray(value) ? value.length : value instanceof Map ? value.size : 0);
}

export function withMetering(cel: Environment): Environment {
  const pay = (value: unknown, budget: Budget) => {
    budget.charge(stepsFor(value));
    return value;
  };
  return cel
    .registerType('Budget', Budget)
    .registerVariable(BUDGET, 'Budget')
    .registerFunction('A.metered(Budget): dyn', pay)
    .registerFunction(`string.${LINEAR}(string): bool`, (text: string, pattern: string) =>
      patternOf(pattern).test(text),
    );
}

function splicesFor(node: ASTNode): Splice[] {
  // A variable may hold a list that the expression has made itself.
  if (node.op === 'in' || node.op === '+') {
    return childrenOf(node).flatMap(({ op, end }) => (op === 'id' ? { at: end, text: METERED } : []));
  }
  if (node.op !== 'rcall' || !COSTLY.test(node.args[0])) return [];
  const [method, receiver] = node.args;
  const gap = /^(?:\/\/.*|[\s)])*\.(?:\/\/.*|\s)*/.exec(node.input.slice(receiver.end))?.[0] ?? '';
  const text = `${METERED.slice(1)}.${method === 'matches' ? LINEAR : method}`;
  return [{ at: receiver.end + gap.length, removed: method.length, text }];
}

export function metered(tree: ASTNode): string {
  return spliced(tree.input, nodesOf(tree).flatMap(splicesFor));
}

/** A part of a metered expression, or an error about one, as the user wrote it. */
export function asWritten(text: string): string {
  return text.replaceAll(METERED, '').replaceAll(LINEAR, 'matches');
}
