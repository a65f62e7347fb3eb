interface Cache<Key, Value> {
  get(key: Key): Value | undefined;
  set(key: Key, value: NoInfer<Value>): unknown;
}

/** The cache's value for a key, made on first use. */
export function memo<Key, Value>(cache: Cache<Key, Value>, key: Key, make: (key: Key) => NoInfer<Value>): Value {
  let value = cache.get(key);
  if (value === undefined) cache.set(key, (value = make(key)));
  return value;
}

/** Works something out once for each long-lived object that never changes, such as a configuration or a definition. */
export function derivedFrom<Source extends object, Value>(
  derive: (source: Source) => Value,
): (source: Source) => Value {
  const derived = new WeakMap<Source, Value>();
  return (source) => memo(derived, source, derive);
}
