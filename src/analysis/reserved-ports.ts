// On the host's network, the operator keeps one list of ports for the whole Kubernetes cluster. It renumbers the ports
// that a definition lists under hostNetwork, and reserves each of the others as it is, for one component alone.
import type { Cluster, ComponentSpec } from '../kubeblocks/api/cluster.js';
import type { ComponentDefinition } from '../kubeblocks/api/definitions.js';
import { commaSeparated, HOST_NETWORK_ANNOTATION } from '../kubeblocks/api/labels.js';
import { candidatesFor } from '../plan/definitions/catalog.js';
import type { ClusterState, Derivation } from '../state/cluster-state.js';
import { memo } from '../util/memo.js';

export interface ReservedPort {
  port: number;
  container: string;
  isExporter: boolean;
}

export const hostNetworkComponents = ({ metadata }: Cluster) =>
  new Set(commaSeparated(metadata.annotations?.[HOST_NETWORK_ANNOTATION]));

export function reservedPorts(
  spec: ComponentSpec,
  definition: ComponentDefinition,
  isAnnotated: boolean,
): ReservedPort[] {
  const { hostNetwork, runtime, exporter } = definition.spec;
  if (!hostNetwork || !(isAnnotated || runtime.hostNetwork || spec.network?.hostNetwork)) return [];
  // A component that chooses its own ports is left off the list.
  if (spec.network?.hostNetwork && spec.network.hostPorts?.length) return [];
  return runtime.containers.flatMap(({ name: container, ports = [] }) => {
    const isExporter = container === exporter?.containerName;
    if (isExporter && spec.disableExporter) return [];
    const renumbered = hostNetwork.containerPorts?.flatMap((each) =>
      each.container === container ? (each.ports ?? []) : [],
    );
    return ports.flatMap(({ name = '', containerPort: port }) =>
      port && !renumbered?.includes(name) ? { port, container, isExporter } : [],
    );
  });
}

/** The operator writes a stored Cluster's definition back in full. Of several that a prefix could mean, none is sure. */
function definitionOf(state: ClusterState, pattern: string): ComponentDefinition | false {
  const exact = state.get('ComponentDefinition', pattern);
  const [only, another] = exact ? [exact] : candidatesFor(state, pattern, 'expression');
  return !another && (only ?? false);
}

/** The stored Clusters that ask for each port. */
export const CLUSTERS_BY_RESERVED_PORT: Derivation<Map<number, Cluster[]>> = {
  from: ['Cluster', 'ComponentDefinition'],
  compute(state) {
    const holders = new Map<number, Cluster[]>();
    const definitions = new Map<string, ComponentDefinition | false>();
    for (const cluster of state.list('Cluster')) {
      const annotated = hostNetworkComponents(cluster);
      for (const spec of cluster.metadata.deletionTimestamp ? [] : (cluster.spec.componentSpecs ?? [])) {
        const definition =
          spec.componentDef && memo(definitions, spec.componentDef, (name) => definitionOf(state, name));
        for (const { port } of definition ? reservedPorts(spec, definition, annotated.has(spec.name)) : [])
          memo(holders, port, () => []).push(cluster);
      }
    }
    return holders;
  },
};
