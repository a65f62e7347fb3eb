import fc from 'fast-check';
import t from 'tap';
import { formatAmount, formatBytes, isQuantity, millisOf, unitsOf } from '#src/kubernetes/objects/quantity.js';

t.test('values', async (t) => {
  const units = {
    '1.5Gi': 1610612736,
    '1E': 1e18,
    '1E3': 1000,
    '1.': 1,
    '+2k': 2000,
    '512m': 1,
    '-1Ki': -1024,
    '0Gi': 0,
  };
  for (const [text, value] of Object.entries(units)) t.equal(unitsOf(text), value, text);
  const millis = { '.5': 500, '512m': 512, '1n': 1, '1e-2': 10, 0.1: 100, 1.001: 1001 };
  for (const [text, value] of Object.entries(millis)) t.equal(millisOf(text), value, text);
});

t.test('what Kubernetes refuses', async (t) => {
  for (const text of ['', '.', 'Gi', '1K', '1GB', '1gi', '1 Gi', '1e', '1Ki3', '0x10', '1'.repeat(65)])
    t.notOk(isQuantity(text), text);
});

t.test('huge exponents are capped, not computed', async (t) => {
  t.equal(unitsOf('1e999999999999'), 2 ** 63);
  t.equal(millisOf('1e-999999999999'), 1);
});

t.test('formatting keeps the value', async (t) => {
  t.same([2 ** 30, 1536 * 2 ** 20, 4e9, 7].map(formatBytes), ['1Gi', '1536Mi', '4G', '7']);
  const holds = (n, shift) =>
    unitsOf(formatBytes(n * 2 ** shift)) === n * 2 ** shift && millisOf(formatAmount('cpu', n)) === n;
  t.equal(fc.check(fc.property(fc.nat(1e6), fc.nat(30), holds), { seed: 1 }).counterexample, null);
});
