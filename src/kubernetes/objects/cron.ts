// The schedules that a CronJob with a time zone accepts. Other cron dialects allow seconds, "L" and 7 for Sunday.
interface Field {
  title: string;
  least: number;
  most: number;
  /** For `least` and the numbers after it. */
  names?: string[];
}

const FIELDS: Field[] = [
  { title: 'minute', least: 0, most: 59 },
  { title: 'hour', least: 0, most: 23 },
  { title: 'day of the month', least: 1, most: 31 },
  { title: 'month', least: 1, most: 12, names: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { title: 'day of the week', least: 0, most: 6, names: 'sun mon tue wed thu fri sat'.split(' ') },
];

const SHORTHAND = /^@(?:yearly|annually|monthly|weekly|daily|midnight|hourly)$/;
const INTERVAL = /^@every [+-]?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[nuµμm]?s|[mh]))+)$/;
const RANGE = /^(?:[*?](?:-[^/]*)?|(\+?\w+)(?:-(\+?\w+))?)(?:\/\+?0*[1-9]\d*)?$/;

function isRange(range: string, { least, most, names = [] }: Field): boolean {
  const match = RANGE.exec(range);
  if (!match) return false;
  const numberOf = (word: string) =>
    /^\+?\d+$/.test(word) ? Number(word) : least + (names.includes(word) ? names.indexOf(word) : NaN);
  const [, from, to = from] = match;
  return !from || !to || (least <= numberOf(from) && numberOf(from) <= numberOf(to) && numberOf(to) <= most);
}

/** What is wrong with a schedule, as the end of a sentence. */
export function cronProblem(schedule: string): string | undefined {
  if (schedule.includes('TZ=')) return 'it names a time zone, and the schedule is always in UTC';
  if (schedule.startsWith('@'))
    return SHORTHAND.test(schedule) || INTERVAL.test(schedule) ? undefined : 'there is no such shorthand';
  const words = schedule.toLowerCase().match(/\S+/g) ?? [];
  if (words.length !== FIELDS.length) return `it needs 5 fields, and has ${words.length}`;
  const wrong = FIELDS.find((field, i) => words[i]?.split(',').some((range) => range && !isRange(range, field)));
  return wrong && `the ${wrong.title} must be a number, range or step within ${wrong.least} to ${wrong.most}`;
}
