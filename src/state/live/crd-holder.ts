import type { CustomResourceDefinition } from '../../kubernetes/objects/core-kinds.js';
import { readObject } from '../read-object.js';
import type { ApiObject, Store } from './api.js';

/** Holds the one CRD of a selection by name. */
export class CrdHolder implements Store {
  crd?: CustomResourceDefinition;
  /** Changes whenever the CRD's spec does. */
  edition?: string;
  #listed = false;

  constructor(private readonly keepSchemas: boolean) {}

  put(raw: ApiObject): void {
    this.crd = readObject('CustomResourceDefinition', raw).value;
    if (!this.keepSchemas) for (const version of this.crd.spec.versions ?? []) delete version.schema;
    this.edition = `${raw.metadata.uid}/${raw.metadata.generation}`;
    this.#listed = true;
  }

  remove(): void {
    this.crd = this.edition = undefined;
  }

  beginList(): void {
    this.#listed = false;
  }

  endList(): void {
    if (!this.#listed) this.remove();
  }
}
