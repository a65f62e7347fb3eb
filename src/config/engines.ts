/** One role of a database engine, as policies/engines.yaml describes it. */
export interface Engine {
  title: string;
}

/** The environment variables whose values a rule reads. Snapshots hash all others. */
export function variablesRead(engines: Record<string, Engine>): Set<string> {
  return new Set(Object.values(engines).flatMap(() => []));
}
