import t from 'tap';
import { MOST_NAMESPACES } from '#src/server/metrics.js';
import { traceOf } from '#src/server/admission/records.js';
import { injectedApp } from '../support/injected-app.js';
import { claim, clusterOf, componentDefinition, platform, sized } from '../support/objects.js';

const misspeltClass = { volumeClaimTemplates: [claim('data', '20Gi', { storageClassName: 'standrad' })] };

t.test('a decision is one log line, and audit annotations with valid keys', async (t) => {
  const { review, logs } = injectedApp();
  const { auditAnnotations } = await review(clusterOf(misspeltClass), { uid: 'abc', dryRun: true });
  const finding = { rule: 'storage/class-exists', action: 'deny', path: /storageClassName$/ };
  t.equal(logs.length, 1);
  t.match(logs[0], { msg: 'decision', uid: 'abc', decision: 'denied', allowed: false, findings: [finding] });
  t.match(logs[0], { operation: 'CREATE', kind: 'Cluster', namespace: 'default', name: 'db', user: 'developer' });
  t.match(logs[0], { dryRun: true, durationMs: Number });
  t.equal(auditAnnotations.decision, 'denied');
  t.match(JSON.parse(auditAnnotations.findings), [finding]);
  for (const key of Object.keys(auditAnnotations)) t.match(key, /^[a-z]{1,63}$/);
});

t.test('a waived finding is recorded with its reason', async (t) => {
  const { review, logs } = injectedApp();
  const annotations = { 'kbguard.io/skip': 'storage/class-exists', 'kbguard.io/skip-reason': 'the class comes next' };
  const response = await review(clusterOf(misspeltClass, { annotations }));
  const findings = [{ rule: 'storage/class-exists', action: 'audit', waived: { reason: 'the class comes next' } }];
  t.hasStrict(response, { allowed: true, warnings: undefined });
  t.match(logs, [{ findings }]);
  t.match(JSON.parse(response.auditAnnotations.findings), findings);
});

t.test('no env value or token is recorded', async (t) => {
  const { review, post, logs } = injectedApp({
    objects: [...platform(), componentDefinition('opensearch-core-1.0.2')],
  });
  const env = [
    { name: 'PASSWORD', value: 'hunter2' },
    { name: 'OPENSEARCH_JAVA_OPTS', value: '-Xms7777m -Xmx7777m -Dpassword=hunter2' },
  ];
  const userInfo = { username: 'developer', extra: { token: ['hunter2'] } };
  const response = await review(clusterOf({ componentDef: 'opensearch-core', resources: sized('2Gi'), env }), {
    userInfo,
    uid: 'a',
  });
  t.match(response.auditAnnotations.findings, /heap/);
  await post('{"password": hunter2}');
  await post({ apiVersion: 'hunter2', kind: 'AdmissionReview', request: {} }, { url: '/validate?token=hunter2' });
  await post('{}', { type: 'text/hunter2' });
  t.equal(logs.length, 4);
  t.notMatch(JSON.stringify([logs, response.auditAnnotations]), /hunter2|7777m/);
});

t.test("an error's trace has no line of its message", async (t) => {
  const { type, stack } = traceOf(new RangeError('hunter2\n    at hunter2'));
  t.equal(type, 'RangeError');
  t.match(stack[0], 'records.test.js');
  t.notMatch(stack.join(), 'hunter2');
  t.strictSame(traceOf('hunter2'), { type: 'string' });
});

t.test('metrics count decisions, findings and time', async (t) => {
  const { review, scrape, app } = injectedApp();
  await review(clusterOf());
  await review(clusterOf(misspeltClass, { namespace: 'shop' }), { dryRun: true });
  const metrics = await scrape();
  t.match(metrics, 'kbguard_decisions_total{decision="allowed",kind="Cluster",operation="CREATE",dry_run="false"} 1');
  t.match(metrics, 'kbguard_decisions_total{decision="denied",kind="Cluster",operation="CREATE",dry_run="true"} 1');
  t.match(
    metrics,
    'kbguard_findings_total{rule="storage/class-exists",action="deny",namespace="shop",dry_run="true"} 1',
  );
  t.match(metrics, 'kbguard_review_duration_seconds_count 2');
  t.equal((await app.inject('/metrics')).statusCode, 404);
});

t.test('metrics show each watch and the certificate as they are at the scrape', async (t) => {
  const { metrics, scrape } = injectedApp();
  const watches = [{ kind: 'Node', knowledge: 'known', ageSeconds: 3 }];
  metrics.observeWatches(() => watches);
  const certificate = {};
  metrics.observeCertificate(
    () => new Date(1_800_000_000_000),
    () => certificate.isTrusted,
  );
  t.match(
    await scrape(),
    /age_seconds\{kind="Node"\} 3\n.*fresh\{kind="Node"\} 1\n.*expiry_timestamp_seconds 1800000000/s,
  );
  t.notMatch(await scrape(), /^kbguard_certificate_trusted/m, 'trust is absent while it is not known');
  watches[0].knowledge = 'stale';
  certificate.isTrusted = false;
  t.match(await scrape(), 'kbguard_watch_fresh{kind="Node"} 0');
  t.match(await scrape(), /^kbguard_certificate_trusted 0/m);
});

t.test('requests cannot add series without end', async (t) => {
  const { review, scrape } = injectedApp();
  for (let i = 0; i < MOST_NAMESPACES + 5; i++) await review(clusterOf(misspeltClass, { namespace: `team-${i}` }));
  for (const kind of ['A', 'B']) await review({ ...clusterOf(), kind });
  const metrics = await scrape();
  t.equal(metrics.match(/^kbguard_findings_total/gm).length, MOST_NAMESPACES + 1);
  t.match(metrics, 'namespace="_other",dry_run="false"} 5');
  t.match(metrics, 'decision="ignored",kind="_other",operation="CREATE",dry_run="false"} 2');
});
