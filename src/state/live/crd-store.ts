import type { ApiObject, Store } from '../../kubernetes/client/list-watch.js';
import type { CustomResourceDefinition } from '../../kubernetes/objects/core-kinds.js';
import { readObject } from '../read-object.js';

/** The store of a list or watch that selects one CRD by name. */
export class CrdStore implements Store {
  /** Absent while the CRD is not installed. */
  crd?: CustomResourceDefinition;
  /** Changes whenever the CRD's spec does, and when the CRD is made anew. */
  generation?: string;
  #listed = false;

  constructor(private readonly options: { keepSchemas: boolean }) {}

  put(raw: ApiObject): void {
    this.crd = readObject('CustomResourceDefinition', raw).value;
    if (!this.options.keepSchemas) for (const version of this.crd.spec.versions ?? []) delete version.schema;
    this.generation = `${raw.metadata.uid}/${raw.metadata.generation}`;
    this.#listed = true;
  }

  remove(): void {
    this.crd = this.generation = undefined;
  }

  beginList(): void {
    this.#listed = false;
  }

  endList(): void {
    if (!this.#listed) this.remove();
  }
}
