// The API server's part of the long differential run.
import { dump } from 'js-yaml';
import { startControlPlane } from '../../support/control-plane.js';
import { markdownTable } from '../../support/markdown.js';
import { comparerFor, explain, OUTCOMES } from './compare.js';
import { generate, PART_NAMES } from './generate.js';

function countsByPart(results) {
  const row = (title, rows) => [
    title,
    rows.length,
    rows.reduce((sum, { sent }) => sum + sent, 0),
    ...OUTCOMES.map((outcome) => rows.filter((result) => result.outcome === outcome).length),
  ];
  const rows = PART_NAMES.map((name) =>
    row(
      name,
      results.filter(({ part }) => part === name),
    ),
  );
  return markdownTable([['part', 'Clusters', 'dry runs', ...OUTCOMES], ...rows, row('**all**', results)]);
}

/** Prints the counts, and gives the seeds that failed. */
export async function runAgainstApiServer({ seed, count, verbose }) {
  const controlPlane = await startControlPlane();
  const results = [];
  try {
    const compare = await comparerFor(controlPlane);
    for (let i = 0; i < count; i++) {
      const result = await compare(generate(seed + i));
      if (verbose) console.log(`---\n${dump(result.cluster)}`);
      if (verbose || result.failed) console.error(`${explain(result)}\n`);
      results.push(result);
    }
  } finally {
    await controlPlane.stop();
  }
  console.log(countsByPart(results));
  return results.filter(({ failed }) => failed).map((result) => result.seed);
}
