export const MIB = 1024 * 1024;

/** etcd stores at most 1.5 MiB for an object, so this is a file of thousands. */
export const MANIFEST_FILE_BYTES = 64 * MIB;
/** Room for 150,000 pods, and below the longest string that V8 can hold. */
export const STATE_FILE_BYTES = 500 * MIB;
export const CONFIG_FILE_BYTES = 4 * MIB;
/** In a larger document, such as a whole cluster's snapshot, finding a line would take longer than judging. */
export const LINED_DOCUMENT_BYTES = 16 * MIB;
/** The values in a document that uses aliases, once they are expanded. */
export const EXPANDED_VALUES = 1_000_000;
export const NESTING_DEPTH = 100;
/** A document is parsed again for each place where kubectl takes more than the parser does. */
export const MOST_REPAIRS = 200;
