// What Kubernetes adds to CEL and a rule about databases needs: quantities and versions, under Kubernetes' names.
import type { Environment } from '@marcbachmann/cel-js';
import { isQuantity, millisOf, unitsOf } from '../../kubernetes/objects/quantity.js';
import { compareNumbers, type Numbers } from '../../util/version.js';

class Quantity {
  constructor(readonly text: string) {
    if (!isQuantity(text)) throw new Error(`"${text.slice(0, 64)}" is not a quantity`);
  }
}

class Semver {
  readonly numbers: Numbers;

  /** Service versions are often short, such as 8.0, so the missing numbers count as 0. */
  constructor(text: string) {
    const [, major, minor = 0, patch = 0] = /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?/.exec(text) ?? [];
    if (major === undefined) throw new Error(`"${text.slice(0, 64)}" is not a version`);
    this.numbers = [Number(major), Number(minor), Number(patch)];
  }
}

function addOrder<T>(cel: Environment, type: string, compare: (a: T, b: T) => number): void {
  cel
    .registerFunction(`${type}.compareTo(${type}): int`, (a: T, b: T) => BigInt(Math.sign(compare(a, b))))
    .registerFunction(`${type}.isLessThan(${type}): bool`, (a: T, b: T) => compare(a, b) < 0)
    .registerFunction(`${type}.isGreaterThan(${type}): bool`, (a: T, b: T) => compare(a, b) > 0)
    .registerOperator(`${type} == ${type}`, (a: T, b: T) => compare(a, b) === 0);
}

export function withKubernetesFunctions(cel: Environment): Environment {
  cel
    .registerType('Quantity', Quantity)
    .registerFunction('quantity(string): Quantity', (text: string) => new Quantity(text))
    .registerFunction('quantity(int): Quantity', (amount: bigint) => new Quantity(String(amount)))
    .registerFunction('quantity(double): Quantity', (amount: number) => new Quantity(String(amount)))
    .registerFunction('isQuantity(string): bool', isQuantity)
    .registerFunction('Quantity.asInteger(): int', ({ text }: Quantity) => BigInt(unitsOf(text)))
    .registerType('Semver', Semver)
    .registerFunction('semver(string): Semver', (text: string) => new Semver(text))
    .registerFunction('semver(string, bool): Semver', (text: string) => new Semver(text));
  for (const [i, part] of ['major', 'minor', 'patch'].entries()) {
    cel.registerFunction(`Semver.${part}(): int`, ({ numbers }: Semver) => BigInt(numbers[i] ?? 0));
  }
  addOrder<Quantity>(cel, 'Quantity', (a, b) => millisOf(a.text) - millisOf(b.text));
  addOrder<Semver>(cel, 'Semver', (a, b) => compareNumbers(a.numbers, b.numbers));
  return cel;
}
