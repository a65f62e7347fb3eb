import t from 'tap';
import { envOf, legacyCluster, RUNNING, withoutDefinitions } from '../../support/databases.js';
import { table } from '../../support/judging.js';
import { claim, clusterOf, sized } from '../../support/objects.js';

const disks = (size = '50Gi') => [claim('data-file', '50Gi'), claim('data-log', size), claim('log'), claim('workdir')];
const base = { replicas: 3, resources: sized('8Gi', '3'), volumeClaimTemplates: disks() };
const observer = (values, fields, pair = 'ob-ce/ob-ce', metadata = {}) =>
  legacyCluster(
    pair,
    { ...base, ...fields },
    { annotations: { 'kubeblocks.io/extra-env': JSON.stringify(values) }, ...metadata },
  );
const on09 = (...given) => ({ manifest: observer(...given), ...withoutDefinitions('0.9.5') });
const on10 = (values, fields) => ({
  manifest: clusterOf({ ...base, componentDef: 'oceanbase', env: envOf(values), ...fields }),
  ...withoutDefinitions(),
});

table(t, 'engine/oceanbase-zones', [
  { title: 'three replicas for the default zones', ...on09({}) },
  {
    title: 'one replica for them',
    ...on09({}, { replicas: 1 }),
    deny: /1 replica for 3 .*the default ZONE_COUNT.* or set ZONE_COUNT to 1/,
  },
  { title: 'one replica and one zone', ...on09({ ZONE_COUNT: '1' }, { replicas: 1 }) },
  { title: 'replicas need not be a multiple', ...on09({ ZONE_COUNT: '3' }, { replicas: 4 }) },
  { title: 'no replicas', ...on09({}, { replicas: 0 }) },
  { title: '0.8 waits too', ...on09({}, { replicas: 2 }, 'oceanbase/oceanbase'), deny: /waits for ever/ },
  { title: '0.7 does not', ...on09({}, { replicas: 2 }, 'oceanbase/ob-bundle'), warn: /no server/ },
  { title: 'nor does 1.0', ...on10({}, { replicas: 1 }), warn: /no server/ },
  {
    title: 'nor a Cluster that has bootstrapped',
    ...on09({}, { replicas: 2 }),
    old: observer({}, {}, undefined, RUNNING),
    warn: /no server/,
  },
  ...['0', '-1', 'three', '1.5'].map((ZONE_COUNT) => ({
    title: `${ZONE_COUNT} zones`,
    ...on10({ ZONE_COUNT }),
    deny: /env\[0\].*whole number/,
  })),
  { title: 'an empty count is the default', ...on10({ ZONE_COUNT: '' }) },
  { title: 'a count from another variable', ...on10({ ZONE_COUNT: '$(ZONES)' }, { replicas: 1 }) },
]);

const TENANT = { TENANT_NAME: 'shop', TENANT_CPU: '2', TENANT_MEMORY: '6G', TENANT_DISK: '41G' };

table(t, 'engine/oceanbase-tenant', [
  { title: 'a tenant that takes all that is left', ...on09(TENANT) },
  { title: 'too much memory', ...on09({ ...TENANT, TENANT_MEMORY: '7G' }), warn: /leaves a tenant 6G/ },
  { title: 'the limit rounds down', ...on09(TENANT, { resources: sized('8G', '3') }), warn: /leaves a tenant 5G/ },
  { title: 'too little memory', ...on09({ ...TENANT, TENANT_MEMORY: '512M' }), warn: /at least 1G/ },
  { title: 'too many cores', ...on09({ ...TENANT, TENANT_CPU: '3' }), warn: /set TENANT_CPU to 2/ },
  { title: 'the CPU limit rounds up', ...on09(TENANT, { resources: sized('8Gi', '2100m') }) },
  { title: 'too much log disk', ...on09({ ...TENANT, TENANT_DISK: '42G' }), warn: /leaves a tenant 41G/ },
  { title: '0.8 keeps less of it back', ...on09({ ...TENANT, TENANT_DISK: '43G' }, {}, 'oceanbase/oceanbase') },
  {
    title: 'a name without sizes',
    ...on09({ TENANT_NAME: 'shop', TENANT_CPU: '1' }),
    warn: /without TENANT_MEMORY and TENANT_DISK/,
  },
  { title: 'sizes without a name', ...on09({ TENANT_MEMORY: '99G' }) },
  { title: '1.0 creates no tenant', ...on10({ ...TENANT, TENANT_MEMORY: '99G' }) },
]);

table(t, 'engine/recommended-size', [
  { title: 'one core', ...on09({}, { resources: sized('8Gi', '1') }), warn: /limits.cpu: .*2 is recommended/ },
  { title: 'two cores', ...on09({}, { resources: sized('8Gi', '2') }) },
  { title: 'no CPU limit', ...on09({}, { resources: { limits: { memory: '8Gi' } } }) },
  {
    title: 'a small log disk',
    ...on09({}, { volumeClaimTemplates: disks('10Gi') }),
    warn: /claim "data-log".*20Gi is recommended/,
  },
  {
    title: 'other engines have no such figure',
    manifest: clusterOf({ resources: sized('1Gi', '100m'), volumeClaimTemplates: [claim('data', '1Gi')] }),
  },
]);
