import type { FieldPath } from './field-path.js';

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

/** One change to an object. `set` also makes the mappings that lead to its field. */
export type Edit =
  | { op: 'set'; path: FieldPath; value: Json }
  | { op: 'remove'; path: FieldPath }
  | { op: 'rename'; path: FieldPath; key: string };
