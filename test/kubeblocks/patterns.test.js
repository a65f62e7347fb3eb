import t from 'tap';
import { matchesName } from '#src/kubeblocks/api/patterns.js';

t.test('a prefix, or an unanchored expression', async (t) => {
  t.ok(matchesName('redis', 'redis-7'));
  t.notOk(matchesName('edis', 'redis-7'));
  t.ok(matchesName('edis.7', 'redis-7'));
  t.ok(matchesName(String.raw`^mysql(?:-[\w\d]+)?-\d+\.\d+.*$`, 'mysql-orc-8.0-1.0.2'));
  t.ok(matchesName('(?i)^REDIS-[[:digit:]]', 'redis-7'), "Go's own syntax");
  for (const pattern of ['^redis-', '^redis.*', '^redis-?', '^redis.+']) {
    t.same([matchesName(pattern, 'redis-7'), matchesName(pattern, 'my-redis-7')], [true, false], pattern);
  }
  t.notOk(matchesName('^redis(', 'redis-7'), 'an invalid one matches nothing');
});

t.test('patterns that backtrack without end get an answer', async (t) => {
  const name = 'a'.repeat(253);
  for (const pattern of ['^(a+)+b', `^${'a*'.repeat(40)}b`, `${'(a|a)'.repeat(90)}b`, `^${'a?'.repeat(200)}b`]) {
    t.notOk(matchesName(pattern, name));
  }
});
