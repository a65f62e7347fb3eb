// The ways out of a fault that need no numbers, and the field that a fault points at.
import { HOSTNAME_KEY } from '../../placement/cluster/nodes.js';
import type { Reason } from '../../placement/reason.js';
import type { Fault } from './faults.js';
import { requestField, type Trial } from './sizing.js';
import { domainName } from './wording.js';

const LEGACY_PREFERRED = 'set podAntiAffinity to Preferred';

function moreNodes({ why: { crowded, main } }: Fault): string {
  const key = crowded?.topologyKey ?? main?.topologyKey ?? HOSTNAME_KEY;
  const missing = crowded ? crowded.pods - crowded.domains : 0;
  if (key === HOSTNAME_KEY) return missing === 1 ? 'add a node' : missing > 1 ? `add ${missing} nodes` : 'add nodes';
  return `add nodes in ${missing > 1 ? `${missing} more ${domainName(key)}s` : `another ${domainName(key)}`}`;
}

function spreadAdvice({ stuck }: Fault, fits: Trial): string[] {
  const { group } = stuck;
  if (group.legacyAffinity) return [LEGACY_PREFERRED];
  const helps = (change: object) => {
    const topologySpreadConstraints = group.pod.topologySpreadConstraints?.map((each) => ({ ...each, ...change }));
    return fits(stuck, { ...group, pod: { ...group.pod, topologySpreadConstraints } });
  };
  return [
    helps({ nodeTaintsPolicy: 'Honor' }) && 'set nodeTaintsPolicy to Honor so that tainted nodes do not count',
    helps({ minDomains: undefined }) && 'remove minDomains',
    'set whenUnsatisfiable to ScheduleAnyway',
  ].filter((advice) => advice !== false);
}

function volumeAdvice({ field, passing }: Reason): string[] {
  if (field === 'nodeName') return [`replace nodeName with a nodeSelector on ${HOSTNAME_KEY}`];
  if (field === 'boundVolume') {
    return ['let the pod run where its volume is', 'delete its claim if the data is not needed'];
  }
  if (field === 'volumes') return ['mount a claim that exists'];
  return [...(passing ? [] : ['add nodes that can have the volume']), 'use another StorageClass'];
}

export function generalAdvice(fault: Fault, fits: Trial): string[] {
  const { stuck, board, why } = fault;
  const { main } = why;
  if (!main) return ['add nodes'];
  if (main.unlabelled) return [`label the nodes with ${main.topologyKey}`, 'use a topology key that they have'];
  switch (main.cause) {
    case 'anti-affinity':
      return [moreNodes(fault), stuck.group.legacyAffinity ? LEGACY_PREFERRED : 'make the anti-affinity preferred'];
    case 'host-ports':
      return ['add nodes', 'do without the host network and host ports'];
    case 'affinity':
      return [
        board.world.ideal ? 'loosen what keeps it from the pods that it selects' : 'run the pods that it selects first',
        'make the pod affinity preferred',
      ];
    case 'spread':
      return spreadAdvice(fault, fits);
    case 'volumes':
      return volumeAdvice(main);
    case 'resources':
      return [why.open === 0 && board.world.ideal ? 'add larger nodes' : 'add nodes'];
    case 'no-matching-node':
      return [main.field ? 'add nodes that match' : 'add nodes'];
  }
}

export function pathOf({ stuck: { group }, board, why: { main, open } }: Fault): string {
  const { paths } = group;
  const [resource] = main?.resources ?? [];
  if (main?.field === 'nodeName' || main?.field === 'nodeSelector' || main?.field === 'nodeAffinity') {
    return paths[main.field];
  }
  if (main?.taints && board.world.ideal) return paths.tolerations;
  if (resource) return requestField(group, resource).path;
  switch (main?.cause) {
    case 'anti-affinity':
      return open === 0 ? paths.podAntiAffinity : paths.replicas;
    case 'affinity':
      return paths.podAffinity;
    case 'spread':
      return paths.spread;
    case 'volumes':
      return main.field === 'volumes' ? paths.claims.replace(/volumeClaimTemplates$/, 'volumes') : paths.claims;
    default:
      return paths.replicas;
  }
}
