// Limits on input. docs/formats.md states them.

/** Of replicas in a population and of steps in a run: both are the 32-bit counter of the random draws. */
export const MAX_COUNT = 2 ** 32 - 1;

/** Of XML elements, and of operations in an expression. */
export const MAX_NESTING = 1000;

export const MAX_MODEL_BYTES = 2 ** 30;

export const MAX_PEP_BYTES = 2 ** 28;

export const MAX_SCENARIO_BYTES = 4 * 2 ** 20;

/** A run keeps a longer file only as its hash. */
export const MAX_EMBEDDED_CHARACTERS = 16 * 2 ** 20;

/** Of one row of a CSV file. */
export const MAX_ROW_CHARACTERS = 2 ** 22;

/** The names, numbers and operations that a scenario's definitions expand to, over all their uses. */
export const MAX_EXPANSION = 1_000_000;

/** On one host. */
export const MAX_LOCAL_AGENTS = 256;

export const MAX_NODES = 4096;

/** Of one agent. */
export const MAX_THREADS = 1024;
