import { read, type Shape, type ShapeProblem } from '../kubernetes/objects/shape.js';
import { KINDS, type Kind, type ObjectOf } from './kinds.js';

/** Trims an object of a known kind to the fields that rules read. */
export function readObject<K extends Kind>(kind: K, raw: unknown): { value: ObjectOf<K>; problems: ShapeProblem[] } {
  return read(KINDS[kind].shape as Shape<ObjectOf<K>>, raw);
}
