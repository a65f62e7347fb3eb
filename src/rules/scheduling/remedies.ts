// What to change about a fault.
import { podCount } from '../../kubeblocks/workloads.js';
import { unitsOf } from '../../kubernetes/quantity.js';
import { listed } from '../../text/phrases.js';
import { knownGroups } from '../engine/recognise.js';
import { readFloor } from '../memory/limits.js';
import { IN_THE_CLUSTER, type Finding, type RuleContext } from '../rule.js';
import { generalAdvice, pathOf } from './advice.js';
import { solveFor, type Fault, type Inquiry } from './faults.js';
import { missingToleration, nearestLabel, type Remedy } from './node-choice.js';
import { counterpartIn } from './own-pods.js';
import { largestRequests, mostReplicas, mostShards, type Proposal, type Trial } from './sizing.js';
import { podsOf, unitOf, type Unit } from './units.js';
import { causeOf } from './wording.js';

const MOST_UNITS_TRIED = 3;

/** Tries a change on all the groups but those that are left out. */
function trialWithout(leftOut: readonly Unit[], inquiry: Inquiry, context: RuleContext): Trial {
  // An inquiry about now leaves out the pods that run, and a change may move them.
  const isWhole = inquiry.units.every((unit) => podsOf([unit]) === podCount(unit.group));
  return (unit, group) => {
    if (!isWhole || inquiry.solver.isSpent) return false;
    const units = inquiry.units.map((each) => (each === unit ? unitOf({ ...unit, group }, context) : each));
    const chosen = units.filter((each) => !leftOut.includes(each));
    return solveFor(chosen, { ...inquiry, units }).answer === 'fits';
  };
}

function setting(proposals: Proposal[], unit: Unit, fault: Fault): Remedy | undefined {
  const [first, another] = proposals;
  if (!first) return undefined;
  const owner = fault.units.length > 1 ? ` of ${unit.group.title}` : '';
  const text = `set ${listed(proposals.map(({ field, value }) => `${field}${owner} to ${value}`))}`;
  return { text, path: first.path, suggestion: another ? undefined : { path: first.path, value: first.value } };
}

/** A count below the definition's minimum would only bring the next denial. */
function isAllowed({ field, value }: Proposal, { component: { definition, sharding } }: Unit): boolean {
  const least =
    field === 'shards'
      ? sharding?.definition?.spec.shardsLimit?.minShards
      : definition?.spec.replicasLimit?.minReplicas;
  return Number(value) >= (least ?? 0);
}

function floorOf({ group }: Unit, context: RuleContext): number {
  return readFloor(knownGroups(context).find((each) => each.group === group)?.role.engine.floor).least;
}

/** Less memory than the engine starts in. */
function starves({ path, value }: Proposal, unit: Unit, context: RuleContext): boolean {
  return path.endsWith('.memory') && unitsOf(String(value)) < floorOf(unit, context);
}

/** What an update has just raised is the first thing to lower. */
function fewerPods(fault: Fault, fits: Trial, { previous }: RuleContext): Remedy | undefined {
  if (fault.why.open === 0 && fault.board.moves.length === 0) return undefined;
  const rose = (unit: Unit) => unit.group.replicas > (counterpartIn(previous, unit)?.replicas ?? Infinity);
  const units = new Set([...fault.units.filter(rose), fault.stuck, ...fault.units]);
  for (const unit of [...units].slice(0, MOST_UNITS_TRIED)) {
    for (const most of rose(unit) ? [mostReplicas, mostShards] : [mostShards, mostReplicas]) {
      const proposal = most(unit, fault, fits);
      if (proposal && isAllowed(proposal, unit)) return setting([proposal], unit, fault);
    }
  }
  return undefined;
}

/** The one that addresses the fault's main cause comes first. */
function computedRemedies(fault: Fault, fits: Trial, context: RuleContext): Remedy[] {
  const { stuck, why } = fault;
  const requests = largestRequests(fault, fits);
  const smaller = requests.some((each) => starves(each, stuck, context)) ? undefined : setting(requests, stuck, fault);
  const fewer = fewerPods(fault, fits, context);
  return [
    why.main?.cause === 'no-matching-node' && why.main.field ? nearestLabel(fault, fits, context) : undefined,
    ...(why.main?.resources?.length ? [smaller, fewer] : [fewer, smaller]),
    missingToleration(fault, fits, context),
  ].filter((each) => each !== undefined);
}

function alternatives(texts: string[]): string {
  const [last = '', ...others] = texts.toReversed();
  const needsComma = others.length > 1 || others.some((text) => / (and|or) /.test(text));
  return others.length === 0 ? last : `${others.reverse().join(', ')}${needsComma ? ',' : ''} or ${last}`;
}

/** `first` is advice that goes before the rest. */
export function remedy(
  fault: Fault,
  faults: Fault[],
  inquiry: Inquiry,
  context: RuleContext,
  first: string[] = [],
): Pick<Finding, 'path' | 'fix' | 'suggestion'> {
  const faulty = faults.flatMap((other) => (other === fault ? [] : other.units));
  const fits = trialWithout(faulty, inquiry, context);
  let computed = computedRemedies(fault, fits, context);
  const bystanders = inquiry.units.filter((unit) => !fault.units.includes(unit));
  if (computed.length === 0 && bystanders.length > faulty.length) {
    // This mends the fault, but lays bare another among the other groups, so it is no `suggestion`.
    computed = computedRemedies(fault, trialWithout(bystanders, inquiry, context), context).map(({ text, path }) => ({
      text,
      path,
    }));
  }
  // An OpsRequest has few of a Cluster's fields. What it can change itself comes first.
  const { opsRequest, plan } = context;
  const inCluster = (text: string) => (opsRequest ? `${text} ${IN_THE_CLUSTER}` : text);
  const isOwn = ({ path }: Remedy) => path !== undefined && opsRequest?.sets(path);
  computed = [...computed.filter(isOwn), ...computed.filter((each) => !isOwn(each))];
  const texts = computed.map((each) => (isOwn(each) ? each.text : inCluster(each.text)));
  const { around = [], edits = [] } = generalAdvice(fault, fits, plan);
  const isStarved = (resource: string) => resource === 'memory' && floorOf(fault.stuck, context) > 0;
  const short = fault.why.main?.resources ?? [];
  if (texts.length === 0 && short.length > 0 && !short.some(isStarved)) texts.push('request less');
  const suggestion = computed.find((each) => each.suggestion)?.suggestion;
  const isAboutNumbers = ['anti-affinity', 'host-ports', 'resources'].includes(causeOf(fault));
  return {
    path: (isAboutNumbers && suggestion?.path) || pathOf(fault),
    fix: `${alternatives([...first, ...texts, ...around, ...edits.map(inCluster)])}.`,
    suggestion,
  };
}
