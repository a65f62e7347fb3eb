/** A memo whose keys come from outside: it holds at most twice `size` entries, and keeps those still in use. */
export class BoundedCache<Value> {
  #young = new Map<string, Value>();
  #old = new Map<string, Value>();

  constructor(private readonly size: number) {}

  get(key: string, compute: (key: string) => Value): Value {
    const hit = this.#young.get(key);
    if (hit !== undefined) return hit;
    const value = this.#old.get(key) ?? compute(key);
    if (this.#young.size >= this.size) {
      this.#old = this.#young;
      this.#young = new Map();
    }
    this.#young.set(key, value);
    return value;
  }
}
