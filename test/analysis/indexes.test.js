import t from 'tap';
import { FREE_VOLUMES } from '#src/analysis/indexes.js';
import { readObject } from '#src/state/read-object.js';
import { freeVolume } from '../support/databases.js';
import { stateOf } from '../support/judging.js';

t.test('an index follows changes, and forgets a key with its last object', async (t) => {
  const spec = { storageClassName: 'manual' };
  const state = stateOf([freeVolume('a', spec), freeVolume('b', spec)]);
  const free = () => state.index(FREE_VOLUMES).get('manual')?.size;
  t.equal(free(), 2);
  state.put('PersistentVolume', readObject('PersistentVolume', freeVolume('a', spec, 'Bound')).value);
  t.equal(free(), 1);
  state.delete('PersistentVolume', 'b');
  t.equal(free(), undefined);
});
