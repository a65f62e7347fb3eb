import t from 'tap';
import { matchesWildcard } from '#src/util/wildcard.js';

t.test('only the star is special', async (t) => {
  t.ok(matchesWildcard('storage/*', 'storage/a/b'));
  t.ok(matchesWildcard('*-dev-*', 'a-dev-'));
  t.ok(matchesWildcard('a?[b]\\*', 'a?[b]\\c'));
  for (const pattern of ['!x*', 'a?*', 'a.*', 'A*']) t.notOk(matchesWildcard(pattern, 'abc'), pattern);
});
