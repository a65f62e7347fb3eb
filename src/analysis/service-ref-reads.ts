// What a definition's variables read from its service references.
import type { ComponentDefinition } from '../kubeblocks/api/definitions.js';
import { derivedFrom } from '../util/memo.js';

/** The parts of a clusterServiceSelector, and the values that each supplies, in the order that the operator tries them. */
const SUPPLIED = {
  service: ['endpoint', 'host', 'port'],
  podFQDNs: ['podFQDNs'],
  credential: ['username', 'password'],
} as const;

export type SelectorPart = keyof typeof SUPPLIED;
export const SELECTOR_PARTS = Object.keys(SUPPLIED) as SelectorPart[];

export interface ServiceRefRead {
  /** The reference's. */
  name?: string;
  /** The reference may be absent. */
  optional?: boolean;
  part: SelectorPart;
  /** If the reference is there, it must supply the value. */
  isRequired: boolean;
}

export const serviceRefReads = derivedFrom(({ spec }: ComponentDefinition): ServiceRefRead[] =>
  (spec.vars ?? []).flatMap(({ valueFrom }) => {
    const source = valueFrom?.serviceRefVarRef;
    const part = SELECTOR_PARTS.find((each) => SUPPLIED[each].some((value) => source?.[value]));
    if (!source || !part || source.compDef) return [];
    const isRequired = SUPPLIED[part].map((value) => source[value]).find(Boolean) === 'Required';
    return { name: source.name, optional: source.optional, part, isRequired };
  }),
);
