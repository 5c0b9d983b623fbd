// What an instruction costs, roughly.
import type { Op } from './kernel.js';

const SHORT_FUNCTIONS: readonly Op[] = [
  'div',
  'sqrt',
  'hypot',
  'mod',
  'wholeDiv',
  'wholeMod',
  'published',
  'member',
  'linked',
  'placeOf',
];

export const isTranscendentalOp = (op: Op): boolean => /^(pow|exp|log|sin|cos|tan|asin|acos|atan)/.test(op);

/** In additions. */
export const workOfOp = (op: Op): number =>
  isTranscendentalOp(op) || op.startsWith('draw') ? 100 : SHORT_FUNCTIONS.includes(op) ? 10 : 1;
