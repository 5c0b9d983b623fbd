// Limits on input. docs/formats.md states them.

/** Of replicas in a population and of steps in a run: both are the 32-bit counter of the random draws. */
export const MAX_COUNT = 2 ** 32 - 1;

/** A run keeps a longer file only as its hash. */
export const MAX_EMBEDDED_CHARACTERS = 16 * 2 ** 20;

/** On one host. */
export const MAX_LOCAL_AGENTS = 256;

export const MAX_NODES = 4096;

/** Of one agent. */
export const MAX_THREADS = 1024;

export const MAX_YAML_BYTES = 4 * 2 ** 20;

/** Bulk data moves in pieces of up to about this many values. */
export const PIECE_VALUES = 2 ** 19;
