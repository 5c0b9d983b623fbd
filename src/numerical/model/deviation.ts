// The standard deviation, in two passes: first the mean, and then the sums of the distances from it. One pass would lose
// all digits where the mean is large against the spread.
import { apply, number, type Expression } from './expression.js';

/** `total` is the sum of the values. Of one whose operand had an error, it may be anything. */
export function deviationOf({ total, count }: { total: Expression; count: Expression }): Expression {
  if (total.kind !== 'aggregate' && total.kind !== 'sensed') return total;
  const size: Expression = count.kind === 'living' ? { ...total, operand: number(1) } : count;
  const distance = apply('sub', total.operand, apply('div', total, size));
  const [drift, squares] = [distance, apply('pow', distance, number(2))].map((operand) =>
    apply('div', { ...total, operand }, count),
  );
  // The drift is what rounding did to the mean.
  const variance = apply('sub', squares, apply('pow', drift, number(2)));
  return {
    kind: 'apply',
    operator: 'sqrt',
    operands: [apply('max', variance, number(0))],
    deviationOf: total,
  };
}
