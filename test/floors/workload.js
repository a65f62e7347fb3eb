// The little that each engine has to store: a hundred values of a kilobyte, of which it must give one back.
export const VALUE = 'floors'.repeat(170);
export const KEYS = Array.from({ length: 100 }, (_, index) => index);

/** A line for each key. */
export const lines = (line) => KEYS.map((key) => `${line(key)}\n`).join('');

export const SQL = `create table t (k int primary key, v text);
${lines((key) => `insert into t values (${key}, '${VALUE}');`)}select v from t where k = 1;`;

/** Settings as the lines of a properties file. */
export const properties = (settings) =>
  Object.entries(settings)
    .map(([name, value]) => `${name}=${value}\n`)
    .join('');

/** Settings as command-line options. */
export const flags = (settings) => Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
