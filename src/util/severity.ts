/**
 * How bad a fault is, to compare with the same fault elsewhere: pods unplaced, or bytes short. Several numbers are
 * compared in turn, so that a later one only breaks a tie.
 */
export type Severity = number | readonly number[];

export function isWorse(a: Severity = 0, b: Severity = 0): boolean {
  const [ours, theirs] = [[a].flat(), [b].flat()];
  for (let i = 0; i < Math.max(ours.length, theirs.length); i++) {
    if ((ours[i] ?? 0) !== (theirs[i] ?? 0)) return (ours[i] ?? 0) > (theirs[i] ?? 0);
  }
  return false;
}
