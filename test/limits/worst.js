// The costliest shapes within the limits that explore.js has found, for the tests and the benchmark.
export const WORST = [
  { templateSizes: 1024 },
  { templates: 1024, apart: 2 },
  { labels: 16, shards: 8, templateSizes: 256 },
  { apartByName: 32, services: 256, components: 8 },
  { spreadKeys: 16, templateSizes: 64 },
  { nodeTerms: 16, componentSizes: 128 },
  { componentSizes: 8, claims: 256 },
  { replicas: 16_000, apartByName: 1 },
  { modestExpressions: 256 },
  { components: 256, configs: 180 },
  { components: 16, badEnv: 1024 },
  { componentSizes: 64, templateOrdinals: 16 },
];

/** Each with the limit that refuses it. */
export const REFUSED = [
  [{ templates: 500, apart: 500 }, /500 entries in requiredDuring\w+ .* limit of 32/],
  [{ spread: 2000 }, /2000 entries in topologySpreadConstraints .* limit of 32/],
  [{ spreadKeys: 17 }, /17 distinct topology keys/],
  [{ templates: 1000, env: 10_000 }, /10000 entries in env/],
  [{ templates: 1000, env: 1000 }, /values \(counting what each template and shard inherits\)/],
  [{ shards: 2048, apart: 32 }, /values \(counting/],
  [{ templates: 256, components: 256 }, /values is more/],
  [{ expressions: 120 }, /instructions in a compiled expression/],
  [{ tolerations: 257 }, /257 entries in tolerations/],
];
