// The interpreter of tables, as WebAssembly: a loop for each op that a schedule uses.
// It has the compiled kernels' operators, and so their bits, with one value in every lane.
import { get, i32, increase, op, set, WatFunction } from '../../../devices/wasm/wat-function.js';
import { operatorRenderer } from '../../../devices/wasm/wat-operators.js';
import { ARITIES, isLeaf, isLiteral, OPS } from '../../../kernel/kernel.js';
import { realBytesOf, type Precision } from '../../../kernel/precision.js';
import { OUTPUT, STORE, type Schedule } from '../tables/schedule.js';
import { contextFor, moduleOf, type WatModule } from './wat-module.js';

const PAIR_BYTES = 8;

const PARAMETERS = ['table', 'batch', 'registers', 'cells', 'outputs', 'given', 'id', 'step'];

export function renderTableWat(schedules: readonly Schedule[], precision: Precision): WatModule {
  const codes = new Set(schedules.flatMap((schedule) => [...schedule.codes]));
  const context = contextFor(precision);
  const render = operatorRenderer(context);
  const realBytes = realBytesOf(precision);
  const load = (address: string): string => op(`v128.load${8 * realBytes}_splat`, address);
  const store = (address: string, value: string): string =>
    op(`v128.store${8 * realBytes}_lane 0`, address, value);
  const item = (base: string, index: string, bytes = realBytes): string =>
    op('i32.add', get(base), op('i32.mul', index, i32(bytes)));
  const word = (of: string, rank: number): string => op(`i32.load offset=${4 * rank}`, get(of));
  const register = (position: number): string =>
    load(item('registers', op(`i32.load16_u offset=${2 * position}`, get('at'))));

  const body = new WatFunction();
  const statementOf = (code: number): string => {
    if (code === STORE || code === OUTPUT)
      return store(item(code === STORE ? 'cells' : 'outputs', word('at', 0)), register(2));
    const name = OPS[code];
    const value = !isLeaf(name)
      ? render(
          name,
          Array.from({ length: ARITIES[code] }, (_, position) => body.keep(register(position))),
        )
      : isLiteral(name)
        ? load(get('at'))
        : name === 'id' || name === 'step'
          ? op('i32x4.splat', get(name))
          : load(item(name === 'column' ? 'cells' : 'given', word('at', 0)));
    return store(get('to'), value);
  };

  body.add(
    set('batch', item('table', get('batch'), PAIR_BYTES)),
    set('run', item('table', word('batch', 0), PAIR_BYTES)),
    set('to', get('registers')),
  );
  body.nest('(loop $runs', () => {
    body.add(
      set('at', item('table', word('run', 1), PAIR_BYTES)),
      set('end', item('table', word('run', 3), PAIR_BYTES)),
    );
    body.nest('(block $done', () => {
      for (const code of codes) {
        body.nest(`(if ${op('i32.eq', word('run', 0), i32(code))} (then`, () => {
          body.nest('(loop $next', () =>
            body.add(
              statementOf(code),
              increase('to', realBytes),
              increase('at', PAIR_BYTES),
              op('br_if $next', op('i32.lt_u', get('at'), get('end'))),
            ),
          );
          body.add('(br $done)');
        });
      }
    });
    body.add(
      increase('run', PAIR_BYTES),
      op('br_if $runs', op('i32.lt_u', get('run'), item('table', word('batch', 1), PAIR_BYTES))),
    );
  });
  const declarations = [
    ...PARAMETERS.map((name) => `(param $${name} i32)`),
    ...['run', 'at', 'end', 'to'].map((name) => `(local $${name} i32)`),
  ];
  return moduleOf([body.render(`(export "batch") ${declarations.join(' ')}`)], context);
}
