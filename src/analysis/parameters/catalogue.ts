// The parameters of one configuration file, by the flat keys that a request uses.
import type { ConfigConstraint, ParameterSchema, ParametersDefinition } from '../../kubeblocks/api/parameters.js';
import { derivedFrom } from '../../util/memo.js';
import { matchesWildcard } from '../../util/wildcard.js';

export interface Catalogue {
  /** The object that it comes from, for messages. */
  title: string;
  /** Nested keys are joined with dots, and `*` stands for any key of a map. */
  schemas: Map<string, ParameterSchema>;
  wildcards: string[];
  immutable: Set<string>;
  /** It has a schema that the operator has not yet turned into JSON. */
  pending: boolean;
}

function* flatten(schema: ParameterSchema, key: string): Iterable<[string, ParameterSchema]> {
  if (schema.type && schema.type !== 'object') {
    yield [key, schema];
    return;
  }
  const { properties, additionalProperties } = schema;
  const members = { ...properties, ...(additionalProperties && { '*': additionalProperties }) };
  for (const [name, member] of Object.entries(members)) yield* flatten(member, key ? `${key}.${name}` : name);
}

export const catalogueOf = derivedFrom(({ metadata, spec }: ConfigConstraint | ParametersDefinition): Catalogue => {
  const older = 'configurationSchema' in spec ? spec.configurationSchema : undefined;
  const root = (spec.parametersSchema?.schemaInJSON ?? older?.schema)?.properties?.spec;
  const schemas = new Map(root ? flatten(root, '') : []);
  return {
    title: metadata.name,
    schemas,
    wildcards: [...schemas.keys()].filter((key) => key.includes('*')),
    immutable: new Set(spec.immutableParameters),
    pending: !root && Boolean(spec.parametersSchema ?? older),
  };
});

export function schemaOf({ schemas, wildcards }: Catalogue, key: string): ParameterSchema | undefined {
  return schemas.get(key) ?? schemas.get(wildcards.find((pattern) => matchesWildcard(pattern, key)) ?? key);
}
