import t from 'tap';
import { generate } from '../../differential/generator/index.js';
import { verdictOf } from '../../support/judging.js';
import { seeded, times } from '../../support/random.js';

const SEEDS = times(Number(process.env.KBGUARD_TEST_SEEDS ?? 200), (i) => i + 1);

function judged({ cluster, objects, kubeblocks }, options) {
  const { findings, skipped } = verdictOf(cluster, { objects: [...objects, ...kubeblocks], ...options });
  const ours = ({ rule }) => rule.startsWith('scheduling/');
  return { findings: findings.filter(ours), skipped: skipped.filter(ours) };
}

function withValue(cluster, { path, value }) {
  const changed = structuredClone(cluster);
  const steps = [...path.matchAll(/\["([^"]+)"\]|[\w-]+/g)].map(([step, quoted]) => quoted ?? step);
  const last = steps.pop();
  steps.reduce((object, step) => (object[step] ??= {}), changed)[last] = value;
  return changed;
}

const cases = SEEDS.map(generate).map((scenario) => ({ scenario, ...judged(scenario) }));
const suggestions = cases.flatMap(({ scenario, findings }) =>
  findings.filter(({ suggestion }) => suggestion).map((finding) => ({ scenario, findings, finding })),
);
// Pods that no longer "never fit" may still not fit now, which is another finding.
const familyOf = (rule) => (/not-now|spreads-nothing/.test(rule) ? rule : 'never');
const denials = ({ findings }) => findings.filter(({ action }) => action === 'deny');

t.test('a fix is true: with the suggested value, the finding goes away', async (t) => {
  t.ok(suggestions.length > SEEDS.length / 10, 'many findings have one');
  const untrue = suggestions.filter(({ scenario, findings, finding }) => {
    const after = judged({ ...scenario, cluster: withValue(scenario.cluster, finding.suggestion) });
    const isLike = ({ rule }) => familyOf(rule) === familyOf(finding.rule);
    return after.findings.filter(isLike).length >= findings.filter(isLike).length;
  });
  t.same(
    untrue.map(({ scenario, finding }) => [scenario.seed, finding.fix]),
    [],
  );
});

t.test('a suggested count is the largest', async (t) => {
  const counts = suggestions.filter(
    ({ finding }) => finding.action === 'deny' && Number.isInteger(finding.suggestion.value),
  );
  const modest = counts.filter(({ scenario, finding: { suggestion } }) => {
    const cluster = withValue(scenario.cluster, { ...suggestion, value: suggestion.value + 1 });
    return denials(judged({ ...scenario, cluster })).length === 0;
  });
  t.ok(counts.length > 0);
  t.same(
    modest.map(({ scenario, finding }) => [scenario.seed, finding.fix]),
    [],
  );
});

t.test('the order of nodes, pods and volumes changes no verdict and no message', async (t) => {
  for (const { scenario, ...expected } of cases) {
    t.same(
      judged({ ...scenario, objects: seeded(scenario.seed).shuffled(scenario.objects) }),
      expected,
      `seed ${scenario.seed}`,
    );
  }
});

t.test('taking a replica from a faulty Cluster is never denied', async (t) => {
  const faulty = cases.filter(
    (each) => denials(each).length > 0 && each.scenario.cluster.spec.componentSpecs?.[0].replicas > 1,
  );
  const trapped = faulty.filter(({ scenario }) => {
    const old = scenario.cluster;
    const cluster = withValue(old, {
      path: 'spec.componentSpecs[0].replicas',
      value: old.spec.componentSpecs[0].replicas - 1,
    });
    return !scenario.oldCluster && denials(judged({ ...scenario, cluster }, { old })).length > 0;
  });
  t.ok(faulty.length > 0);
  t.same(
    trapped.map(({ scenario }) => scenario.seed),
    [],
  );
});
