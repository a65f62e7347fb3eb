import t from 'tap';
import { table } from '../../support/judging.js';
import { clusterOf, componentDefinition } from '../../support/objects.js';
import { on } from './support.js';

const serviceRefDeclarationSpecs = [{ serviceKind: 'ZooKeeper', serviceVersion: '^3\\.[89]' }];
const reading = (source, ...more) =>
  on(
    '1.0.2',
    componentDefinition(undefined, {
      serviceRefDeclarations: [{ name: 'meta', optional: true, serviceRefDeclarationSpecs }],
      vars: [{ name: 'META', valueFrom: { serviceRefVarRef: { name: 'meta', ...source } } }],
    }),
    ...more,
  );
const referring = (fields) => clusterOf({ serviceRefs: [{ name: 'meta', ...fields }] });
const selecting = (parts) => referring({ clusterServiceSelector: { cluster: 'zk', ...parts } });
const service = { service: { component: 'zk', service: 'headless' } };

table(t, 'reference/service-ref', [
  {
    title: 'a variable insists on an optional reference',
    manifest: clusterOf(),
    ...reading({ host: 'Optional' }),
    deny: /no serviceRefs entry for "meta"/,
  },
  { title: 'an optional variable does not', manifest: clusterOf(), ...reading({ host: 'Required', optional: true }) },
  {
    title: 'an address needs a service',
    manifest: selecting({}),
    ...reading({ endpoint: 'Required', optional: true }),
    deny: /names no service/,
  },
  { title: 'and has one', manifest: selecting(service), ...reading({ endpoint: 'Required' }) },
  { title: 'an optional address', manifest: selecting({}), ...reading({ endpoint: 'Optional' }) },
  {
    title: "pods' names need podFQDNs",
    manifest: selecting(service),
    ...reading({ podFQDNs: 'Required' }),
    deny: /add podFQDNs/,
  },
]);
