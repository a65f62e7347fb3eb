// The JVM options that rules read. A snapshot keeps these and no others, since any other may hold a password.
const HEAP_OPTION = /^(-Xm[sx]|-XX:(?:Initial|Max)(?:HeapSize|RAMPercentage)=|-XX:[+-]AlwaysPreTouch$)(.*)/;
const NUMBER = /^[\d.]+[kmgt]?$/i;

export interface HeapOption {
  /** With its `-`, and its `=` if it has one. */
  flag: string;
  /** Empty unless it is a number, perhaps with a suffix. */
  value: string;
}

export function heapOptions(options: string): HeapOption[] {
  return options.split(/\s+/).flatMap((option) => {
    const [, flag, value = ''] = HEAP_OPTION.exec(option) ?? [];
    return flag ? { flag, value: NUMBER.test(value) ? value : '' } : [];
  });
}

/** Options that give the same heap, and say nothing else. */
export function onlyHeapOptions(options: string): string {
  return heapOptions(options)
    .map(({ flag, value }) => flag + value)
    .join(' ');
}
