// The variables of an expression, and their types. Those of the plan follow src/analysis/plan-view.ts.
import type { Environment } from '@marcbachmann/cel-js';
import type { RuleSubject } from '../custom-rules.js';

export const TYPES = {
  Claim: { name: 'string', component: 'string', storageClass: 'string', bytes: 'int', count: 'int' },
  Service: { name: 'string', type: 'string', count: 'int' },
  Component: {
    name: 'string',
    definition: 'string',
    engine: 'string',
    serviceVersion: 'string',
    shards: 'int',
    replicas: 'int',
    pods: 'int',
    cpuMillis: 'int',
    memoryBytes: 'int',
    claims: 'list<Claim>',
  },
  Totals: { pods: 'int', cpuMillis: 'int', memoryBytes: 'int', storageBytes: 'int' },
  Plan: { release: 'string', components: 'list<Component>', services: 'list<Service>', totals: 'Totals' },
};

export const SUBJECT_TYPES = { component: 'Component', claim: 'Claim', service: 'Service' };

export function variablesOf(subject: RuleSubject): Record<string, string> {
  const common = { object: 'dyn', oldObject: 'dyn', namespaceObject: 'dyn', plan: 'Plan', oldPlan: 'Plan' };
  return subject === 'cluster' ? common : { ...common, [subject]: SUBJECT_TYPES[subject] };
}

export function withTypedVariables(cel: Environment, subject: RuleSubject): Environment {
  for (const [name, fields] of Object.entries(TYPES)) cel.registerType(name, { fields });
  for (const [name, type] of Object.entries(variablesOf(subject))) cel.registerVariable(name, type);
  // `oldPlan` is null on create. This environment only checks, so the operator never runs.
  return cel.registerOperator('Plan == null', () => false);
}
