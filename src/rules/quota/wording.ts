import { counted } from '../../text/phrases.js';
import { sumOf, type Charge } from './charges.js';
import { canonicalKey } from './demand.js';

const MIB = 1024 ** 2;

/** The field that takes the most of a quota, that share in words, and a fix for being `over` by so much. */
export function remedy({ shares, format, key }: Charge, over: number, otherwise: string) {
  const [largest] = shares;
  if (!largest) return { path: 'spec', detail: '', fix: `${otherwise}.` };
  const { demand, each } = largest;
  const path = demand.pathOf(canonicalKey(key));
  const { noun, owner } = demand;
  const isAmount = /^(.*\/)?(requests|limits)\./.test(canonicalKey(key));
  if (!isAmount) {
    const cut = over < sumOf(shares) ? `do with ${over} fewer, or ` : '';
    return { path, detail: '', fix: `${cut}${otherwise}.` };
  }
  const alike = shares.filter((share) => share.demand.owner === owner && share.each === each);
  const count = sumOf(alike) / each;
  const step = each >= MIB ? MIB : 1;
  const smaller = Math.floor((each - over / count) / step) * step;
  const fewer = count - Math.ceil(over / each);
  const options = [
    ...(smaller > 0 ? [`bring ${count === 1 ? 'that' : 'each such'} ${noun} down to ${format(smaller)}`] : []),
    ...(fewer > 0 ? [`have at most ${counted(fewer, noun)}`] : []),
    otherwise,
  ];
  const part = alike.length < shares.length ? 'the largest part is ' : '';
  return {
    path,
    detail: ` (${part}${counted(count, noun)} of ${owner} at ${format(each)})`,
    fix: `${options.join(', or ')}.`,
  };
}
