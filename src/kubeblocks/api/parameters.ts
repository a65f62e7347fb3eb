// What kbguard keeps of the kinds that describe an engine's parameters, and reads of a request to change them.
import {
  isRecord,
  list,
  name,
  record,
  section,
  shared,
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

/** Most parameters are alike, such as all that are ON or OFF. What is not understood is left out, and so allows more. */
const leaf = shared((value): ParameterSchema => {
  const { type, enum: choices, minimum, maximum, pattern } = isRecord(value) ? value : {};
  return {
    ...(typeof type === 'string' && { type }),
    ...(Array.isArray(choices) && choices.every(isScalar) && { enum: choices as ParameterSchema['enum'] }),
    ...(typeof minimum === 'number' && { minimum }),
    ...(typeof maximum === 'number' && { maximum }),
    ...(typeof pattern === 'string' && { pattern }),
  };
});

const schema: Shape<ParameterSchema | undefined> = (root, trail) => {
  const trim = (value: unknown, depth: number): ParameterSchema => {
    const own = leaf(value, trail) ?? {};
    const { properties, additionalProperties } = isRecord(value) && depth < DEEPEST ? value : {};
    if (!isRecord(properties) && !isRecord(additionalProperties)) return own;
    const entries = Object.entries(isRecord(properties) ? properties : {});
    return {
      ...own,
      properties: Object.fromEntries(entries.map(([key, each]) => [key, trim(each, depth + 1)])),
      ...(isRecord(additionalProperties) && { additionalProperties: trim(additionalProperties, depth + 1) }),
    };
  };
  return isRecord(root) ? trim(root, 0) : undefined;
};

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
