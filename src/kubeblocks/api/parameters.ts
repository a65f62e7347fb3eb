// What kbguard keeps of the kinds that describe an engine's parameters, and reads of a request to change them.
import {
  isRecord,
  list,
  name,
  record,
  section,
  text,
  texts,
  type Of,
  type Shape,
} from '../../kubernetes/objects/shape.js';

/** The part of a JSON schema that a parameter is checked against. */
export interface ParameterSchema {
  type?: string;
  enum?: (string | number | boolean)[];
  minimum?: number;
  maximum?: number;
  pattern?: string;
  properties?: Record<string, ParameterSchema>;
  additionalProperties?: ParameterSchema;
}

// Far deeper than any engine's settings.
const DEEPEST = 16;

const isScalar = (value: unknown) => ['string', 'number', 'boolean'].includes(typeof value);

/** What is not understood is left out, and so allows more. A state has tens of thousands of these. */
function trimmed(value: unknown, depth: number): ParameterSchema {
  const kept: ParameterSchema = {};
  if (!isRecord(value)) return kept;
  const { type, enum: choices, minimum, maximum, pattern, properties, additionalProperties: others } = value;
  if (typeof type === 'string') kept.type = type;
  if (Array.isArray(choices) && choices.every(isScalar)) kept.enum = choices as ParameterSchema['enum'];
  if (typeof minimum === 'number') kept.minimum = minimum;
  if (typeof maximum === 'number') kept.maximum = maximum;
  if (typeof pattern === 'string') kept.pattern = pattern;
  if (depth >= DEEPEST || !(isRecord(properties) || isRecord(others))) return kept;
  const members = isRecord(properties) ? properties : {};
  kept.properties = {};
  for (const key of Object.keys(members)) {
    if (key !== '__proto__') kept.properties[key] = trimmed(members[key], depth + 1);
  }
  if (isRecord(others)) kept.additionalProperties = trimmed(others, depth + 1);
  return kept;
}

const schema: Shape<ParameterSchema | undefined> = (root) => (isRecord(root) ? trimmed(root, 0) : undefined);

/** The operator makes `schemaInJSON` from the addon's CUE source, which kbguard does not read. */
const constraints = { parametersSchema: record({ schemaInJSON: schema }), immutableParameters: texts };
const metadata = section({ name });

/** Up to 0.9. `configurationSchema` is v1alpha1's name. */
export const configConstraint = section({
  metadata,
  spec: section({ ...constraints, configurationSchema: record({ schema }) }),
});

/** From 1.2 it names its `componentDef` itself; before that, a ParamConfigRenderer does. */
export const parametersDefinition = section({
  metadata,
  spec: section({ ...constraints, fileName: text, componentDef: text, serviceVersion: text }),
});

export const paramConfigRenderer = section({
  metadata,
  spec: section({ componentDef: text, serviceVersion: text, parametersDefs: texts }),
});

const parameters = list(record({ key: name, value: text }));

/** Up to 0.9 the parameters are listed by template and file. */
export const reconfigure = record({
  componentName: name,
  parameters,
  configurations: list(record({ name, keys: list(record({ key: name, parameters })) })),
});

export type ConfigConstraint = Of<typeof configConstraint>;
export type ParametersDefinition = Of<typeof parametersDefinition>;
export type Reconfigure = Of<typeof reconfigure>;
