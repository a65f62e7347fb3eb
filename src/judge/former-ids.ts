/** Rules that were split from another. What is written for the older id covers them too. */
const SPLIT_FROM: Record<string, string> = { 'manifest/unknown-field': 'manifest/schema' };

/** The ids by which a setting, an exception or an annotation may name a rule, its own first. */
export const idsOf = (rule: string): string[] => (SPLIT_FROM[rule] ? [rule, SPLIT_FROM[rule]] : [rule]);
