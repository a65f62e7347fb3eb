// What to change about a fault, and which field to point at.
import type { PodGroup } from '../../kubeblocks/plan.js';
import { HOSTNAME_KEY } from '../../placement/cluster/nodes.js';
import type { Reason } from '../../placement/reason.js';
import { listed } from '../../text/phrases.js';
import type { Finding, RuleContext } from '../rule.js';
import { solveFor, type Fault, type Inquiry } from './faults.js';
import { missingToleration, nearestLabel, type Remedy } from './node-choice.js';
import { counterpartIn } from './own-pods.js';
import { largestRequests, mostReplicas, mostShards, requestField, type Proposal, type Trial } from './sizing.js';
import { podsOf, unitOf, type Unit } from './units.js';
import { causeOf, domainName } from './wording.js';

const MOST_UNITS_TRIED = 3;

/** Tries a change on this fault's groups together with all those that have no fault. */
export function trialFor(fault: Fault, faults: Fault[], inquiry: Inquiry, context: RuleContext): Trial {
  const faulty = new Set(faults.flatMap((other) => (other === fault ? [] : other.units)));
  // Pods that run were left out of the inquiry, and a change may move them.
  const isWhole = inquiry.units.every((unit) => podsOf([unit]) === unit.group.replicas * unit.group.workloads.length);
  return (unit, group) => {
    if (!isWhole || inquiry.solver.isSpent) return false;
    const units = inquiry.units.map((each) => (each === unit ? unitOf({ ...unit, group }, context) : each));
    const chosen = units.filter((each) => !faulty.has(each));
    return solveFor(chosen, { ...inquiry, units }).answer === 'fits';
  };
}

function setting(proposals: Proposal[], of?: Unit): Remedy | undefined {
  const [first, another] = proposals;
  if (!first) return undefined;
  const parts = proposals.map(({ field, value }) => `${field}${of ? ` of ${of.group.title}` : ''} to ${value}`);
  return { text: `set ${listed(parts)}`, suggestion: another ? undefined : { path: first.path, value: first.value } };
}

/** What an update has just raised is the first thing to lower. */
function fewerPods(fault: Fault, fits: Trial, { previous }: RuleContext): Remedy | undefined {
  if (fault.why.open === 0 && fault.why.pools.size === 0) return undefined;
  const rose = (unit: Unit) => unit.group.replicas > (counterpartIn(previous, unit)?.replicas ?? Infinity);
  const units = new Set([...fault.units.filter(rose), fault.stuck, ...fault.units]);
  for (const unit of [...units].slice(0, MOST_UNITS_TRIED)) {
    for (const most of rose(unit) ? [mostReplicas, mostShards] : [mostShards, mostReplicas]) {
      const proposal = most(unit, fault, fits);
      if (proposal) return setting([proposal], fault.units.length > 1 ? unit : undefined);
    }
  }
  return undefined;
}

function moreNodes(fault: Fault): string {
  const { crowded, main } = fault.why;
  const key = crowded?.topologyKey ?? main?.topologyKey ?? HOSTNAME_KEY;
  const missing = crowded ? crowded.pods - crowded.domains : 0;
  if (key === HOSTNAME_KEY) return missing === 1 ? 'add a node' : missing > 1 ? `add ${missing} nodes` : 'add nodes';
  return `add nodes in ${missing > 1 ? `${missing} more ${domainName(key)}s` : `another ${domainName(key)}`}`;
}

function spreadAdvice({ stuck: { group }, why }: Fault): string[] {
  if (group.legacyAffinity) return ['set podAntiAffinity to Preferred'];
  const constraints = group.pod.topologySpreadConstraints ?? [];
  const countsTainted =
    why.closed.some(({ reason }) => reason.taints) && constraints.some((each) => each.nodeTaintsPolicy !== 'Honor');
  return [
    ...(countsTainted ? ['set nodeTaintsPolicy to Honor so that tainted nodes do not count'] : []),
    ...(constraints.some(({ minDomains = 1 }) => minDomains > 1) ? ['lower minDomains'] : []),
    'set whenUnsatisfiable to ScheduleAnyway',
  ];
}

function volumeAdvice({ field, passing }: Reason): string[] {
  if (field === 'nodeName') return ['replace nodeName with a nodeSelector on kubernetes.io/hostname'];
  if (field === 'boundVolume') {
    return ['let the pod run where its volume is', 'delete its claim if the data is not needed'];
  }
  return [passing ? 'provide the missing storage' : 'add nodes that can have the volume', 'use another StorageClass'];
}

/** The ways out that need no computing. */
function generalAdvice(fault: Fault): string[] {
  const { main, crowded } = fault.why;
  const preferred = fault.stuck.group.legacyAffinity
    ? 'set podAntiAffinity to Preferred'
    : 'make the anti-affinity preferred';
  if (crowded) return [moreNodes(fault), preferred];
  if (!main) return ['add nodes'];
  if (main.unlabelled) return [`label the nodes with ${main.topologyKey}`, 'use a topology key that they have'];
  switch (main.cause) {
    case 'anti-affinity':
      return [moreNodes(fault), main.passing ? 'move the pods that are in the way' : preferred];
    case 'host-ports':
      return ['add nodes', 'do without the host network and host ports'];
    case 'affinity':
      return ['make sure that the pods which it selects run on nodes with room', 'make the pod affinity preferred'];
    case 'spread':
      return spreadAdvice(fault);
    case 'volumes':
      return volumeAdvice(main);
    case 'resources':
      return [fault.why.open === 0 && fault.board.world.ideal ? 'add larger nodes' : 'add nodes'];
    case 'no-matching-node':
      return [main.field ? 'add nodes that match' : 'add nodes'];
  }
}

function fieldOf({ paths, ...group }: PodGroup, fault: Fault): string {
  const { main, open } = fault.why;
  const [resource] = main?.resources ?? [];
  switch (causeOf(fault)) {
    case 'anti-affinity':
      return open === 0 ? paths.podAntiAffinity : paths.replicas;
    case 'affinity':
      return paths.podAffinity;
    case 'spread':
      return paths.spread;
    case 'volumes':
      return main?.field === 'nodeName' ? paths.nodeName : paths.claims;
    case 'resources':
      return resource ? requestField({ paths, ...group }, resource).path : paths.replicas;
    case 'host-ports':
      return paths.replicas;
    case 'no-matching-node':
      if (main?.field && main.field !== 'boundVolume') return paths[main.field];
      return main?.taints && fault.board.world.ideal ? paths.tolerations : paths.replicas;
  }
}

export function pathOf(fault: Fault): string {
  return fieldOf(fault.stuck.group, fault);
}

function alternatives(texts: string[]): string {
  return texts.length > 2 ? `${texts.slice(0, -1).join(', ')}, or ${texts.at(-1)}` : texts.join(' or ');
}

/** `first` is advice that goes before the rest. */
export function remedy(
  fault: Fault,
  fits: Trial,
  context: RuleContext,
  first: string[] = [],
): Pick<Finding, 'path' | 'fix' | 'suggestion'> {
  const cause = causeOf(fault);
  const owner = fault.units.length > 1 ? fault.stuck : undefined;
  const smaller = cause === 'resources' ? setting(largestRequests(fault, fits), owner) : undefined;
  const computed = [
    smaller ?? (cause === 'resources' && fault.why.main?.resources?.length ? { text: 'request less' } : undefined),
    cause === 'no-matching-node' && fault.why.main?.field ? nearestLabel(fault, fits, context) : undefined,
    fewerPods(fault, fits, context),
    missingToleration(fault, fits, context),
  ].filter((each) => each !== undefined);
  const suggestion = computed.find((each) => each.suggestion)?.suggestion;
  const isAboutCount = cause === 'anti-affinity' || cause === 'host-ports';
  return {
    path: (isAboutCount && suggestion?.path) || pathOf(fault),
    fix: `${alternatives([...first, ...computed.map(({ text }) => text), ...generalAdvice(fault)])}.`,
    suggestion,
  };
}
