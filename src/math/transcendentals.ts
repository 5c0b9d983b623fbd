// The transcendental functions, written once for any arithmetic, so that they give the same bits on every host.
import type { Arithmetic } from './arithmetic.js';
import { LOG10_E, LOG2_E } from './constants.js';
import { exp, log, pow, scaledLog } from './exponential.js';
import { tanh } from './hyperbolic.js';
import { hypot } from './hypot.js';
import { acos, asin, atan, atan2 } from './inverse-trigonometric.js';
import { cos, sin, tan } from './trigonometric.js';

export type Transcendental =
  | 'pow'
  | 'exp'
  | 'log'
  | 'log2'
  | 'log10'
  | 'sin'
  | 'cos'
  | 'tan'
  | 'asin'
  | 'acos'
  | 'atan'
  | 'atan2'
  | 'tanh'
  | 'hypot';

export function transcendentals<R, T>(m: Arithmetic<R, T>): Record<Transcendental, (a: R, b: R) => R> {
  return {
    pow: (x, y) => pow(m, x, y),
    exp: (x) => exp(m, x),
    log: (x) => log(m, x),
    log2: (x) => scaledLog(m, x, LOG2_E),
    log10: (x) => scaledLog(m, x, LOG10_E),
    sin: (x) => sin(m, x),
    cos: (x) => cos(m, x),
    tan: (x) => tan(m, x),
    asin: (x) => asin(m, x),
    acos: (x) => acos(m, x),
    atan: (x) => atan(m, x),
    atan2: (y, x) => atan2(m, y, x),
    tanh: (x) => tanh(m, x),
    hypot: (x, y) => hypot(m, x, y),
  };
}
