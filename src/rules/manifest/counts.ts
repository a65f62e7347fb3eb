import { counted, quoted } from '../../text/phrases.js';
import type { Rule } from '../rule.js';
import { writtenParts } from './written-parts.js';

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

export const counts: Rule = {
  id: 'manifest/counts',
  action: 'deny',
  *check({ plan }) {
    for (const { component, kind, part, path: partPath } of writtenParts(plan)) {
      const path = `${partPath}.replicas`;
      const subject = kind === 'component' ? '' : part.name;
      const inTemplates = sum((part.instances ?? []).map(({ replicas }) => replicas));
      if (part.replicas < 0) {
        const message = `${quoted(component)} would have ${part.replicas} replicas.`;
        yield {
          component,
          subject,
          path,
          message,
          fix: 'set replicas to at least 1.',
          excess: -part.replicas,
          suggestion: { path, value: 1 },
        };
      } else if (inTemplates > part.replicas) {
        yield {
          component,
          subject,
          path,
          message: `The instance templates of ${quoted(component)} have ${counted(inTemplates, 'replica')} in all, but they count inside its ${part.replicas}.`,
          fix: `set replicas to at least ${inTemplates}, or lower the templates' replicas (each has 1 by default).`,
          excess: inTemplates - part.replicas,
          suggestion: { path, value: inTemplates },
        };
      }
    }
    for (const { name: component, sharding } of plan.components) {
      const inTemplates = sum((sharding?.spec.shardTemplates ?? []).map(({ shards }) => shards));
      if (!sharding?.spec.shardTemplates || inTemplates <= sharding.spec.shards) continue;
      const path = `${sharding.path}.shards`;
      yield {
        component,
        subject: 'shards',
        path,
        message: `The shard templates of ${quoted(component)} have ${counted(inTemplates, 'shard')} in all, but they count inside its ${sharding.spec.shards}.`,
        fix: `set shards to at least ${inTemplates}, or lower the templates' shards.`,
        excess: inTemplates - sharding.spec.shards,
        suggestion: { path, value: inTemplates },
      };
    }
  },
};
