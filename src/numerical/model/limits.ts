// Limits on a numerical system and its files. docs/formats.md states them.

export const MAX_MODEL_BYTES = 2 ** 30;

export const MAX_PEP_BYTES = 2 ** 28;

/** Of one row of a CSV file. */
export const MAX_ROW_CHARACTERS = 2 ** 22;

/** The names, numbers and operations that a scenario's definitions expand to, over all their uses. */
export const MAX_EXPANSION = 1_000_000;

/** What each takes, as found on flat files. */
export const HEAP_BYTES = {
  perPepByte: 20,
  /** Of a model that is one replica, and so has every name looked up. */
  perReplicaVariable: 1600,
  /** Where all are held as trees at once. */
  perHeldProgram: 9000,
};

/** Of XML elements, and of operations in an expression. */
export const MAX_NESTING = 1000;

export const MAX_AXES = 3;

/** Of one neighbourhood. */
export const MAX_OFFSETS = 1024;

/** Of `nearest`. A kernel keeps so many in its registers. */
export const MAX_NEAREST = 32;

/** The populations that one population senses, and its neighbourhoods with links, together. */
export const MAX_SENSED = 16;

/** The rows of a file of links, and the replicas that it links. */
export const MAX_LINKS = 2 ** 27;

export const MAX_IMAGE_PIXELS = 2 ** 26;

export const MAX_IMAGE_BYTES = 2 ** 28;

/** Past this, multiplying would be much less accurate than the general power is. */
export const MOST_MULTIPLIED_EXPONENT = 16;

/** Of a view. */
export const MAX_LAYERS = 16;

/** The replicas of one population that the ranges of a trace, or its `all`, stand for. */
export const MAX_TRACED = 10_000;

/** Of one population. */
export const MAX_FORCES = 16;

export const LEAST_FORCE_ERRORS = { f32: 1e-5, f64: 1e-8 };

/** The cubes of its shortest side that a box with a force holds. Ewald's sum takes the waves of one for each. */
export const MAX_BOX_CUBES = 1024;
