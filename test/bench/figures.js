// Measuring in turn, and the rows of the tables.
import { run } from '../support/processes.js';
import { markdownTable } from '../support/markdown.js';

export const percentile = (samples, share) =>
  samples.toSorted((a, b) => a - b)[Math.floor((samples.length - 1) * share)];
export const median = (samples) => percentile(samples, 0.5);
export const p99 = (samples) => percentile(samples, 0.99);

/**
 * Each arm's samples, by its name. An arm is given the round's number and returns one sample or many. The arms take
 * turns, and a different one leads each round, so that drift in the machine's speed falls on all alike.
 */
export async function inTurn(rounds, arms) {
  const names = Object.keys(arms);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const i of names.keys()) {
      const name = names[(i + round) % names.length];
      samples[name].push(await arms[name](round));
    }
  }
  return Object.fromEntries(names.map((name) => [name, samples[name].flat()]));
}

/** Runs a program, which must exit with `status`. Gives its output and its `ms`. */
export async function timed(program, args, status = 0) {
  const since = performance.now();
  const result = await run(program, args, { env: { NODE_EXTRA_CA_CERTS: undefined }, timeout: 300_000 });
  const ms = performance.now() - since;
  if (result.status !== status) throw new Error(`${program} exited with ${result.status}:\n${result.stderr}`);
  return { ...result, ms };
}

export const figure = (value) =>
  value.toLocaleString('en', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

/** A value beside its baseline. `atMost` or `atLeast` bounds their ratio; a row with neither only informs. */
export function ratioRow(measure, unit, value, [baselineName, baseline], { atMost, atLeast } = {}) {
  const ratio = value / baseline;
  const cells = [
    measure,
    `${figure(value)} ${unit}`,
    `${figure(baseline)} ${unit}, ${baselineName}`,
    `${ratio.toFixed(2)}x`,
  ];
  if (atMost) return [...cells, `at most ${atMost}x`, ratio <= atMost ? 'met' : 'MISSED'];
  if (atLeast) return [...cells, `at least ${atLeast}x`, ratio >= atLeast ? 'met' : 'MISSED'];
  return [...cells, '', ''];
}

export function limitRow(measure, unit, value, atMost) {
  return [measure, `${figure(value)} ${unit}`, '', '', `at most ${atMost} ${unit}`, value <= atMost ? 'met' : 'MISSED'];
}

export function printTable(title, rows) {
  console.log(
    `\n## ${title}\n\n${markdownTable([['Measure', 'Figure', 'Baseline', 'Ratio', 'Target', 'Result'], ...rows])}`,
  );
}
