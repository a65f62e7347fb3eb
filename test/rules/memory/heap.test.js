import t from 'tap';
import { parseHeap } from '#src/analysis/engines/jvm.js';
import { envOf, legacyCluster, mounting, running, withoutDefinitions } from '../../support/databases.js';
import { table } from '../../support/judging.js';
import { clusterOf, sized } from '../../support/objects.js';

const GIB = 1024 ** 3;

t.test('JVM options', async (t) => {
  const rows = [
    ['-Xms512m -Xmx1G', { initial: GIB / 2, max: GIB }],
    ['-Xmx1g  -Xmx2097152k', { max: 2 * GIB }],
    ['-Xmx1073741824', { max: GIB }],
    ['-Xmx1g -XX:MaxRAMPercentage=100', { max: GIB }],
    ['-XX:MaxRAMPercentage=50.0 -XX:InitialRAMPercentage=25', { initial: GIB, max: 2 * GIB, percentage: 50 }],
    ['-XX:MaxHeapSize=3g -XX:+AlwaysPreTouch', { max: 3 * GIB, preTouch: true }],
    ['-XX:+AlwaysPreTouch -XX:-AlwaysPreTouch -Xmn1g -Xss1m', {}],
  ];
  for (const [options, heap] of rows) t.same(parseHeap(options, 4 * GIB), { preTouch: false, ...heap }, options);
});

const elasticsearch = (memory, ES_JAVA_OPTS) =>
  running('elasticsearch-8', memory, { env: envOf({ ES_JAVA_OPTS }) }, { serviceVersion: '8.8.2' });
const presetting = (values) => mounting(['data'], { env: envOf(values) });
const kafka = (name, memory, values) =>
  running(name, memory, { env: envOf(values) }, presetting({ KAFKA_HEAP_OPTS: '-XX:MaxRAMPercentage=100' }));
const opensearch = (memory, env) =>
  running('opensearch-core-1.0.1', memory, { env }, presetting({ OPENSEARCH_JAVA_OPTS: '-Xmx512M -Xms512M' }));
const annotated = (pair, memory, values) => ({
  manifest: legacyCluster(
    pair,
    { resources: sized(memory) },
    { annotations: { 'kubeblocks.io/extra-env': JSON.stringify(values) } },
  ),
  ...withoutDefinitions('0.9.5'),
});

table(t, 'memory', [
  {
    title: 'an initial heap of the whole limit',
    ...elasticsearch('4Gi', '-Xms4g -Xmx4g'),
    deny: /env\[0\].value: .*heap of 4Gi.* Fix: set -Xms2048m -Xmx2048m in ES_JAVA_OPTS, or raise the memory limit to 8Gi/,
  },
  { title: 'half the limit', ...elasticsearch('4Gi', '-Xms2g -Xmx2g') },
  { title: 'half of a decimal limit', ...elasticsearch('4G', '-Xms2g -Xmx2g') },
  { title: 'over half the limit', ...elasticsearch('4Gi', '-Xms3g -Xmx3g'), warn: /keep its heap to 50%/ },
  { title: 'over half as a percentage', ...elasticsearch('4Gi', '-XX:MaxRAMPercentage=80'), warn: /50%/ },
  { title: 'only the ceiling fills the limit', ...elasticsearch('4Gi', '-Xms1g -Xmx4g'), warn: /once its heap fills/ },
  { title: 'options that refer to a variable', ...elasticsearch('4Gi', '-Xms4g $(MORE)') },
  { title: "OpenSearch's own heap fills 512Mi", ...opensearch('512Mi'), deny: /needs more than 512Mi/ },
  { title: 'and is one finding at 768Mi', ...opensearch('768Mi'), warn: /1Gi is recommended/ },
  { title: 'and none at 1Gi', ...opensearch('1Gi') },
  {
    title: 'a smaller heap lifts its floor',
    ...opensearch('512Mi', envOf({ OPENSEARCH_JAVA_OPTS: '-Xms256m -Xmx256m' })),
    warn: /1Gi is recommended/,
  },
  {
    title: 'so does one from a ConfigMap',
    ...opensearch('512Mi', [
      { name: 'OPENSEARCH_JAVA_OPTS', valueFrom: { configMapKeyRef: { name: 'jvm', key: 'x' } } },
    ]),
    warn: /1Gi is recommended/,
  },
  {
    title: 'the annotation cannot change what the definition sets',
    ...annotated('opensearch/opensearch', '512Mi', { OPENSEARCH_JAVA_OPTS: '-Xms128m -Xmx128m' }),
    deny: /needs more than 512Mi/,
  },
  {
    title: 'but can set what it does not',
    ...annotated('kafka/kafka-broker', '2Gi', { KB_KAFKA_BROKER_HEAP: '-Xmx4g' }),
    warn: /^metadata.annotations.*KB_KAFKA_BROKER_HEAP/,
  },
  { title: "Kafka's default at 2Gi", ...kafka('kafka-broker', '2Gi', {}) },
  {
    title: 'the same, written out',
    ...kafka('kafka-broker', '2Gi', { KB_KAFKA_BROKER_HEAP: '-XX:MaxRAMPercentage=100' }),
  },
  {
    title: 'Kafka starts with an untouched heap',
    ...kafka('kafka-broker', '2Gi', { KAFKA_HEAP_OPTS: '-Xms2g' }),
    warn: /can start/,
  },
  {
    title: 'but not with a touched one',
    ...kafka('kafka-broker', '2Gi', { KAFKA_HEAP_OPTS: '-Xms2g -XX:+AlwaysPreTouch' }),
    deny: /touches all of it/,
  },
  {
    title: 'an empty variable gives way to the next',
    ...kafka('kafka-controller', '2Gi', { KB_KAFKA_CONTROLLER_HEAP: '', KB_KAFKA_BROKER_HEAP: '-Xmx3g' }),
    warn: /KB_KAFKA_BROKER_HEAP gives/,
  },
  {
    title: "combined nodes ignore the controller's",
    ...kafka('kafka-combine', '2Gi', { KB_KAFKA_CONTROLLER_HEAP: '-Xmx3g' }),
  },
]);

const searching = (memory, heap) =>
  clusterOf({
    componentDef: 'opensearch-core',
    resources: sized(memory),
    env: heap && [{ name: 'OPENSEARCH_JAVA_OPTS', value: `-Xms${heap}` }],
  });
table(t, 'memory', [
  {
    title: 'from under the floor to a heap that is less too large',
    old: searching('256Mi'),
    manifest: searching('256Mi', '300m'),
    warn: /initial heap of 300Mi.*Not denied/,
  },
  {
    title: 'from a small limit that starts to a heap that does not',
    old: searching('600Mi'),
    manifest: searching('600Mi', '600m'),
    deny: /initial heap of 600Mi/,
  },
]);
