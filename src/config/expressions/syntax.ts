// Reading an expression's syntax tree, and changing its text where the tree says.
import type { ASTNode } from '@marcbachmann/cel-js';

export interface Splice {
  at: number;
  removed?: number;
  text: string;
}

function isNode(value: unknown): value is ASTNode {
  return typeof value === 'object' && value !== null && 'op' in value;
}

export function childrenOf({ args }: ASTNode): ASTNode[] {
  return [args as unknown].flat(3).filter(isNode);
}

export function nodesOf(node: ASTNode): ASTNode[] {
  return [node, ...childrenOf(node).flatMap(nodesOf)];
}

export function spliced(source: string, splices: Splice[]): string {
  return [...splices]
    .sort((a, b) => b.at - a.at)
    .reduce((code, { at, removed = 0, text }) => code.slice(0, at) + text + code.slice(at + removed), source);
}

/** `a.b['c']` gives a, b and c. */
function chainOf(node: ASTNode): string[] | undefined {
  if (node.op === 'id') return [node.args];
  if (node.op !== '.' && node.op !== '.?' && node.op !== '[]' && node.op !== '[?]') return undefined;
  const [owner, key] = node.args;
  const name = typeof key === 'string' ? key : key.op === 'value' && key.args;
  const chain = typeof name === 'string' && chainOf(owner);
  return chain ? [...chain, name] : undefined;
}

function chainsIn(node: ASTNode): string[][] {
  const chain = chainOf(node);
  return chain ? [chain] : childrenOf(node).flatMap(chainsIn);
}

/** The deepest field of a variable that holds everything the expression reads of it. */
export function fieldRead(node: ASTNode, variable: string): string[] {
  const [first = [], ...others] = chainsIn(node).filter(([root]) => root === variable);
  const parting = first.findIndex((key, i) => others.some((other) => other[i] !== key));
  return first.slice(1, parting < 0 ? undefined : parting);
}

export const isPresenceTest = (node: ASTNode) => node.op === 'call' && node.args[0] === 'has';

function isDotted(node: ASTNode): boolean {
  return node.op === 'id' || ((node.op === '.' || node.op === '.?') && isDotted(node.args[0]));
}

/** The library's `has` takes only `a.b.c`. CEL's also takes `a[0].c`, which becomes `(a[0].?c).hasValue()`. */
export function withAnyPresenceTest(tree: ASTNode): string {
  const splices = nodesOf(tree)
    .filter(isPresenceTest)
    .flatMap((test): Splice[] => {
      const [field] = childrenOf(test);
      if (field?.op !== '.' || isDotted(field)) return [];
      return [
        { at: test.start, removed: 'has'.length, text: '' },
        { at: field.end - field.args[1].length, text: '?' },
        { at: test.end, text: '.hasValue()' },
      ];
    });
  return spliced(tree.input, splices);
}

const COMPARISONS = ['<', '<=', '>', '>='];

/** The text on each side of the operator, if the whole expression is one comparison. */
export function sidesOf(node: ASTNode): [string, string] | undefined {
  const [left] = childrenOf(node);
  if (!left || !COMPARISONS.includes(node.op)) return undefined;
  // A node's range leaves out the brackets around it.
  const at = node.input.indexOf(node.op, left.end);
  return [node.input.slice(0, at), node.input.slice(at + node.op.length)];
}
