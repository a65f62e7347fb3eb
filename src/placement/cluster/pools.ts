// Declared node pools, as the nodes that they may still add.
import { LRUCache } from 'lru-cache';
import type { NodePool } from '../../config/config.js';
import { memo } from '../../util/memo.js';
import { labelOf, type Labels } from '../selectors.js';
import { filteringTaints, HOSTNAME_KEY, NodeTable, ZONE_KEY, type NodeInfo } from './nodes.js';

// A new node gets these whether or not its pool declares them.
const PLATFORM_KEYS = ['kubernetes.io/os', 'kubernetes.io/arch', 'topology.kubernetes.io/region'];
const FEWEST_NEW_NODES = 8;

function membersOf(pool: NodePool, nodeInfos: readonly NodeInfo[]): NodeInfo[] {
  const labels = Object.entries(pool.labels ?? {});
  if (labels.length === 0) return [];
  return nodeInfos.filter(
    (node) =>
      labels.every(([key, value]) => labelOf(node.labels, key) === value) &&
      (!pool.zones?.length || pool.zones.includes(node.labels[ZONE_KEY] ?? '')),
  );
}

function sharedLabels(nodeInfos: readonly NodeInfo[], keys = Object.keys(nodeInfos[0]?.labels ?? {})): Labels {
  const shared: Record<string, string> = {};
  for (const key of keys) {
    const value = labelOf(nodeInfos[0]?.labels, key);
    if (value !== undefined && nodeInfos.every((node) => node.labels[key] === value)) shared[key] = value;
  }
  return shared;
}

function zonesOf(pool: NodePool, existing: NodeTable): readonly (string | undefined)[] {
  if (pool.zones?.length) return pool.zones;
  const { values } = existing.topology(ZONE_KEY);
  return values.length === 0 || pool.labels?.[ZONE_KEY] ? [pool.labels?.[ZONE_KEY]] : values;
}

function grow(existing: NodeTable, pools: readonly NodePool[], most: number): NodeTable {
  const nodeInfos = [...existing.nodeInfos];
  const platform = { 'kubernetes.io/os': 'linux', ...sharedLabels(existing.nodeInfos, PLATFORM_KEYS) };
  for (const declared of pools) {
    const members = membersOf(declared, existing.nodeInfos);
    const pool = { name: declared.name, spare: declared.maxNodes - members.length };
    const labels = { ...platform, ...sharedLabels(members), ...declared.labels };
    const taints = filteringTaints(declared.taints);
    const allocatable = Object.fromEntries(Object.entries(declared.allocatable).map(([key, size]) => [key, `${size}`]));
    // Each new node may go to any zone, so every zone is offered them all. The pool-size filter keeps the total.
    for (let number = 0; number < Math.min(pool.spare, most); number++) {
      for (const zone of zonesOf(declared, existing)) {
        const name = `<new node ${nodeInfos.length}>`;
        nodeInfos.push({
          index: nodeInfos.length,
          name,
          labels: { ...labels, [HOSTNAME_KEY]: name, ...(zone !== undefined && { [ZONE_KEY]: zone }) },
          taints,
          cordoned: false,
          deleting: false,
          allocatable,
          pool,
        });
      }
    }
  }
  return new NodeTable(nodeInfos);
}

const grown = new WeakMap<NodeTable, LRUCache<string, NodeTable>>();

/** The existing nodes, then as many of the pools' new ones as `pods` could use. */
export function withPools(existing: NodeTable, pools: readonly NodePool[], pods: number): NodeTable {
  if (pools.length === 0) return existing;
  // Rounding up lets Clusters of different sizes share a table.
  const most = Math.max(FEWEST_NEW_NODES, 2 ** Math.ceil(Math.log2(pods)));
  const tables = grown.get(existing) ?? new LRUCache<string, NodeTable>({ max: 4 });
  grown.set(existing, tables);
  return memo(tables, JSON.stringify([most, pools]), () => grow(existing, pools, most));
}
