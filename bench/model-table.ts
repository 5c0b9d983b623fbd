// Writes a workload as the table that the baselines read (baselines/workload.h).
import { writeFileSync } from 'node:fs';
import { stepsOf } from '../src/formats/job.js';
import type { OverrideFlags } from '../src/formats/overrides.js';
import { drawKey } from '../src/numerical/model/draws.js';
import { constantValue, type Expression } from '../src/numerical/model/expression.js';
import type { Program, Swarm } from '../src/numerical/model/swarm.js';
import { scratchPath } from './harness.js';
import { loadSwarm } from './runs.js';

const NODE_KINDS = ['number', 'variable', 'add', 'sub', 'mul', 'div'];

function unsupported(what: string): never {
  throw new Error(`the baselines cannot run ${what}`);
}

const indexOf = (expression: Expression): number =>
  expression.kind === 'variable' ? expression.index : unsupported(expression.kind);

/** Pairs of a kind and an operand. */
function postfix(expression: Expression): number[][] {
  if (expression.kind === 'number') return [[0, expression.value]];
  if (expression.kind !== 'apply') return [[1, indexOf(expression)]];
  const kind = NODE_KINDS.indexOf(expression.operator);
  if (kind < 0) unsupported(expression.operator);
  return expression.operands.flatMap((operand, rank) =>
    rank === 0 ? postfix(operand) : [...postfix(operand), [kind, 0]],
  );
}

function programRow({ guard, production, shares }: Program): number[] {
  const nodes = postfix(production);
  const enzyme = guard ? indexOf(leavesOf(guard)[0]) : -1;
  const targets = shares.flatMap(({ target, ratio }) => [
    target.index,
    constantValue(ratio) ?? unsupported('random ratios'),
  ]);
  return [enzyme, nodes.length, ...nodes.flat(), shares.length, ...targets];
}

export const leavesOf = (expression: Expression): Expression[] =>
  expression.kind === 'apply' ? expression.operands.flatMap(leavesOf) : [expression];

/** Every variable of a workload starts as uniform(0, 1), and its one input, if any, is a mean. */
function rowsOf({ skin, populations: [population] }: Swarm, steps: number): (readonly number[])[] {
  const { count, variables, initial, inputs, programs } = population;
  const keys = variables.map((_, index) => {
    const assignment = initial.findLast((each) => each.index === index);
    const draw = leavesOf(assignment?.value ?? unsupported('this')).find((leaf) => leaf.kind === 'draw');
    return drawKey(draw?.name ?? unsupported('a fixed initial value'));
  });
  const aggregate = skin.inputs
    .flatMap(({ value }) => leavesOf(value))
    .find((leaf) => leaf.kind === 'aggregate');
  const feedback = aggregate ? [indexOf(aggregate.operand), inputs[0].index] : [-1, -1];
  return [
    [count, steps, variables.length, programs.length, ...feedback],
    ...keys,
    ...Array.from(programs, programRow),
  ];
}

/** Gives the path of the table. */
export async function writeModelTable(workload: string, overrides: OverrideFlags = {}): Promise<string> {
  const job = await loadSwarm(workload, overrides);
  const path = scratchPath('table.txt');
  writeFileSync(
    path,
    rowsOf(job.swarm, stepsOf(job))
      .map((row) => `${row.join(' ')}\n`)
      .join(''),
  );
  return path;
}
