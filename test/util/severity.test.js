import t from 'tap';
import { isWorse } from '#src/util/severity.js';

t.test('later numbers only break a tie', async (t) => {
  t.same([isWorse(2, 1), isWorse(1, 1), isWorse([1, 1], 1), isWorse([1, 9], 2)], [true, false, true, false]);
});
