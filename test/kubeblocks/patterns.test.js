import fc from 'fast-check';
import { RE2JS } from 're2js';
import t from 'tap';
import { matchesName } from '#lib/kubeblocks/patterns.js';

t.test('a prefix, or an unanchored expression', async (t) => {
  t.ok(matchesName('redis', 'redis-7'));
  t.notOk(matchesName('edis', 'redis-7'));
  t.ok(matchesName('edis.7', 'redis-7'));
  t.ok(matchesName(String.raw`^mysql(?:-[\w\d]+)?-\d+\.\d+.*$`, 'mysql-orc-8.0-1.0.2'));
  t.ok(matchesName('(?i)^REDIS-[[:digit:]]', 'redis-7'), "Go's own syntax");
  t.notOk(matchesName('^redis(', 'redis-7'), 'an invalid one matches nothing');
});

t.test('patterns that backtrack without end get an answer', async (t) => {
  const name = 'a'.repeat(253);
  for (const pattern of ['^(a+)+b', `^${'a*'.repeat(40)}b`, `${'(a|a)'.repeat(90)}b`, `^${'a?'.repeat(200)}b`]) {
    t.notOk(matchesName(pattern, name));
  }
});

t.test('the quick path agrees with RE2', async (t) => {
  const words = (tokens) =>
    fc.array(fc.constantFrom(...tokens), { minLength: 1, maxLength: 7 }).map((parts) => parts.join(''));
  const patterns = words([...'ab1-.^$+*?|()', '\\d', '\\w', '\\.', '[a-c]', '[^1]', '(?:', '^a']);
  function byRe2(pattern, name) {
    try {
      return /[^\w-]/.test(pattern) && RE2JS.compile(pattern).matcher(name).find();
    } catch {
      return false;
    }
  }
  const agrees = (pattern, name) => matchesName(pattern, name) === (name.startsWith(pattern) || byRe2(pattern, name));
  t.equal(
    fc.check(fc.property(patterns, words([...'ab1-.']), agrees), { seed: 1, numRuns: 5000 }).counterexample,
    null,
  );
});
