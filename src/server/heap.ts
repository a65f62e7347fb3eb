// V8 sizes its heap by the machine's memory. On a large node, most of the server's memory would then be garbage.
import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** Over what the last full collection left. V8's own choice is up to 300. */
const OLD_SPACE_GROWTH_PERCENT = 50;
/** Node 20's own maximum. Node 24 goes on to four times as much. */
const NEW_SPACE_BYTES = 32 * 1024 * 1024;

/** `--max-semi-space-size` is read only before the program starts, so the new space is capped by halting its growth. */
export function keepHeapSmall(): void {
  setFlagsFromString(`--heap-growing-percent=${OLD_SPACE_GROWTH_PERCENT}`);
  let mayGrow = true;
  new PerformanceObserver(() => {
    const size = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space')?.space_size ?? 0;
    const hasRoom = size < NEW_SPACE_BYTES;
    if (hasRoom !== mayGrow) setFlagsFromString(`--semi-space-growth-factor=${hasRoom ? 2 : 1}`);
    mayGrow = hasRoom;
  }).observe({ type: 'gc' });
}
