// From the text of a team's rules to programs. Only this folder knows the CEL library, and it loads only for them.
import { Environment, EvaluationError, ParseError, type ASTNode, type TypeCheckResult } from '@marcbachmann/cel-js';
import type { ShapeProblem } from '../../kubernetes/objects/shape.js';
import { messageOf } from '../../util/errors.js';
import { memo } from '../../util/memo.js';
import { nearest } from '../../util/nearest.js';
import { listed } from '../../util/phrases.js';
import { MissingField, type CustomRule, type Expression, type RuleSubject } from '../custom-rules.js';
import { withKubernetesFunctions } from './functions.js';
import { asWritten, BUDGET, metered, patternOf, withMetering } from './metering.js';
import { fieldRead, isPresenceTest, nodesOf, sidesOf, spliced, withAnyPresenceTest } from './syntax.js';
import { SUBJECT_TYPES, TYPES, variablesOf, withTypedVariables } from './variables.js';

const RESULT_TYPES = { when: 'bool', expression: 'bool', messageExpression: 'string' } as const;
type Mistake = Omit<ShapeProblem, 'path'>;

const language = withKubernetesFunctions(
  new Environment({ enableOptionalTypes: true, limits: { maxAstNodes: 2000, maxDepth: 64 } }),
);
const checkers = new Map<RuleSubject, Environment>();
/** It takes the variables as they come, since their types were checked when the configuration loaded. */
const runner = withMetering(language.clone({ unlistedVariablesAreDyn: true, homogeneousAggregateLiterals: false }));

function checkerFor(subject: RuleSubject): Environment {
  return withTypedVariables(language.clone(), subject).registerFunction('set(dyn): bool', () => true);
}

/** The library does not look inside `has()`, where a misspelt field would be false for ever. */
function withPresenceChecked(tree: ASTNode): string {
  const tests = nodesOf(tree).filter(isPresenceTest);
  return spliced(
    tree.input,
    tests.map(({ start }) => ({ at: start, removed: 'has'.length, text: 'set' })),
  );
}

function adviceOn(code: string, name: string, subject: RuleSubject): string {
  if (code === 'unknown_variable') {
    if (name in SUBJECT_TYPES) return `add "forEach: ${name}" to the rule.`;
    return `use ${listed(Object.keys(variablesOf(subject)), 'or')}. Text needs quotes.`;
  }
  const fields = Object.values(TYPES).flatMap(Object.keys);
  const meant = code === 'no_such_key' && nearest(name, fields);
  if (meant && meant !== name) return `write ${meant}.`;
  return 'correct the expression. "kbguard explain custom" lists what it can use.';
}

function invalid({ summary, code, range }: NonNullable<TypeCheckResult['error']>, subject: RuleSubject): Mistake {
  const place = range ? `, at character ${range.start + 1}` : '';
  const fix = adviceOn(code, summary.slice(summary.lastIndexOf(' ') + 1), subject);
  return { message: `is not valid CEL: ${summary}${place}.`, fix };
}

function mistakeIn(source: string, type: string, subject: RuleSubject): Mistake | undefined {
  const checker = memo(checkers, subject, checkerFor);
  const { error: first } = checker.check(source);
  if (first instanceof ParseError) return invalid(first, subject);
  const tree = checker.parse(source).ast;
  const { error, type: result } = checker.check(withPresenceChecked(tree));
  const fault = error ?? checker.check(withAnyPresenceTest(tree)).error;
  if (fault) return invalid(fault, subject);
  if (result !== type && result !== 'dyn') {
    const fix = type === 'bool' ? 'write a condition, such as a comparison.' : 'put it in string().';
    return { message: `must give a ${type}, but gives the type ${result}.`, fix };
  }
  return invalidPatternIn(tree);
}

function invalidPatternIn(tree: ASTNode): Mistake | undefined {
  for (const node of nodesOf(tree)) {
    const pattern = node.op === 'rcall' && node.args[0] === 'matches' && node.args[2][0];
    try {
      if (pattern && pattern.op === 'value' && typeof pattern.args === 'string') patternOf(pattern.args);
    } catch (error) {
      return { message: `has a pattern that is not valid: ${messageOf(error)}.`, fix: "write it in RE2's syntax." };
    }
  }
  return undefined;
}

function explained(error: unknown): unknown {
  if (!(error instanceof EvaluationError)) return error;
  const { code, node, summary } = error;
  if (code !== 'no_such_key' || !node?.input) return new Error(asWritten(summary));
  return new MissingField(asWritten(node.input.slice(node.start, node.end)).replace(/\s+/g, ' '));
}

function compile(source: string): Expression {
  const { ast } = runner.parse(withAnyPresenceTest(runner.parse(source).ast));
  const program = runner.parse(metered(ast));
  const sides = sidesOf(ast);
  return {
    source,
    field: fieldRead(ast, 'object'),
    ...(sides?.every((side) => runner.check(side).valid) && { sides: [compile(sides[0]), compile(sides[1])] }),
    evaluate(variables, budget) {
      try {
        return program({ ...variables, [BUDGET]: budget }) as unknown;
      } catch (error) {
        throw explained(error);
      }
    },
  };
}

export function* mistakesInRules(rules: Record<string, CustomRule<string>>): Generator<ShapeProblem> {
  for (const [name, rule] of Object.entries(rules)) {
    for (const [key, type] of Object.entries(RESULT_TYPES)) {
      const source = rule[key as keyof typeof RESULT_TYPES];
      const mistake = source !== undefined && mistakeIn(source, type, rule.forEach ?? 'cluster');
      if (mistake) yield { path: ['customRules', name, key], ...mistake };
    }
  }
}

/** For rules without mistakes. */
export function compileRules(rules: Record<string, CustomRule<string>>): Record<string, CustomRule> {
  const compiled = ({ when, expression, messageExpression, ...rest }: CustomRule<string>): CustomRule => ({
    ...rest,
    expression: compile(expression),
    ...(when !== undefined && { when: compile(when) }),
    ...(messageExpression !== undefined && { messageExpression: compile(messageExpression) }),
  });
  return Object.fromEntries(Object.entries(rules).map(([name, rule]) => [name, compiled(rule)]));
}
