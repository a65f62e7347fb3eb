import { at } from '../../kubernetes/objects/field-path.js';
import type { ComponentPlan } from '../../plan/plan.js';
import { nearest } from '../../util/nearest.js';
import { listed, quoted } from '../../util/phrases.js';
import type { Finding, Rule } from '../rule.js';

function* missingReferences({ name: component, spec, path, definition }: ComponentPlan): Iterable<Finding> {
  const declarations = definition?.spec.serviceRefDeclarations ?? [];
  const given = (spec.serviceRefs ?? []).map(({ name }) => name);
  const undeclared = given.filter((name) => !declarations.some((declaration) => declaration.name === name));
  const missing = declarations
    .filter(({ name, optional }) => !optional && !given.includes(name))
    .map(({ name }) => name);
  const [first] = missing;
  if (first === undefined) return;
  const slip = missing.length === 1 ? nearest(first, undeclared) : undefined;
  const names = listed(missing.map(quoted));
  yield {
    component,
    subject: 'missing',
    path: slip === undefined ? at(path, 'serviceRefs') : at(path, 'serviceRefs', given.indexOf(slip), 'name'),
    message: `"${component}" has no serviceRefs entry for ${names}, which its definition ${definition?.metadata.name} requires, so it would get no pods.`,
    fix:
      slip === undefined
        ? `add ${missing.length === 1 ? 'an entry' : 'entries'} named ${names}, with a clusterServiceSelector or a serviceDescriptor.`
        : `rename the entry "${slip}" to ${names}.`,
    severity: missing.length,
  };
}

function* missingCredentials({ name: component, spec, path, definition }: ComponentPlan): Iterable<Finding> {
  for (const [index, { name, clusterServiceSelector: selector }] of (spec.serviceRefs ?? []).entries()) {
    if (!selector || selector.credential) continue;
    const isRequired = definition?.spec.vars?.some(({ valueFrom }) => {
      const source = valueFrom?.serviceRefVarRef;
      return source?.name === name && (source.username === 'Required' || source.password === 'Required');
    });
    if (!isRequired) continue;
    yield {
      component,
      subject: `credential/${name}`,
      restsOn: 'requiresServiceRefCredentials',
      path: at(path, 'serviceRefs', index, 'clusterServiceSelector'),
      message: `The reference "${name}" of "${component}" names no credential, but its definition requires that service's user and password, so it would get no pods.`,
      fix: `add credential, with the component and the name of an account of the Cluster "${selector.cluster ?? ''}".`,
    };
  }
}

function* foreignCredentials(
  { name: component, spec, path, definition }: ComponentPlan,
  own: string,
): Iterable<Finding> {
  for (const [index, { name, namespace, clusterServiceSelector: selector }] of (spec.serviceRefs ?? []).entries()) {
    if (!selector?.credential || !namespace || namespace === own) continue;
    if (!definition?.spec.serviceRefDeclarations?.some((declaration) => declaration.name === name)) continue;
    yield {
      component,
      subject: `namespace/${name}`,
      restsOn: 'credentialsStayInNamespace',
      path: at(path, 'serviceRefs', index, 'clusterServiceSelector', 'credential'),
      message: `The reference "${name}" of "${component}" takes a credential from another namespace, which the operator forbids, so it would get no pods.`,
      fix: `refer to a ServiceDescriptor in ${own} that holds the address and the credential, or put both Clusters in one namespace.`,
    };
  }
}

export const serviceRef: Rule = {
  id: 'reference/service-ref',
  action: 'deny',
  restsOn: 'requiresDeclaredServiceRefs',
  *check({ plan: { components, mode, namespace } }) {
    // Legacy mode does not enforce declarations.
    if (mode === 'legacy') return;
    for (const component of components) {
      if (!component.definition?.spec.serviceRefDeclarations?.length) continue;
      // The fault of a component that the manifest omits is its absence.
      if (component.implied || component.sharding?.spec.shards === 0) continue;
      yield* missingReferences(component);
      yield* missingCredentials(component);
      yield* foreignCredentials(component, namespace);
    }
  },
};
