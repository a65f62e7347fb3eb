import { cluster, component, platform, V1ALPHA1 } from '../../support/objects.js';

export const old = { apiVersion: V1ALPHA1 };

/** The options for a release, with more objects in its state. */
export const on = (version, ...more) => ({ objects: [...platform(version), ...more] });

export const clusterWith = (...componentSpecs) => cluster({ componentSpecs: componentSpecs.map(component) });

/** A sharding named "shard". */
export const sharding = (shards, template, fields) => ({
  name: 'shard',
  shards,
  template: component(template),
  ...fields,
});

export const sharded = (...args) => cluster({ shardings: [sharding(...args)] });
