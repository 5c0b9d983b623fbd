// The graph of variables and programs, for Graphviz. A population is drawn as one replica.
import { counted, formatNumber, printable } from '../../base/words.js';
import { operandsOf, type Expression } from '../../numerical/model/expression.js';
import { positionOf } from '../../numerical/model/geometry.js';
import { isSearched, picksOf, type Neighbourhood } from '../../numerical/model/neighbourhoods.js';
import { columnName, formatExpression } from '../../numerical/model/spelling.js';
import {
  compartmentOfTarget,
  compartmentsOf,
  conditionsOf,
  ROLES,
  type Assignment,
  type Swarm,
} from '../../numerical/model/swarm.js';

const LONGEST_LABEL = 120;

/** Users' names stand in labels only. Graphviz reads backslashes and entities there. */
function label(text: string): string {
  const short = text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL - 3)}...` : text;
  return `label="${printable(short).replace(/[\\"]/g, '\\$&').replaceAll('&', '&amp;')}"`;
}

const nodeOf = (compartment: number, index: number): string => `c${compartment}v${index}`;

const countNodeOf = (population: number): string => `c${population + 1}count`;

function membersText(near: Neighbourhood, { populations }: Swarm): string {
  const nearest = near.kind === 'within' && near.nearest ? `, nearest ${near.nearest}` : '';
  const how = near.kind === 'within' ? `within ${formatNumber(near.radius)}${nearest}` : near.kind;
  return `${near.name}: ${how}, of ${populations[near.of].name}`;
}

export function* dotLines(swarm: Swarm): Generator<string> {
  const compartments = compartmentsOf(swarm);
  /** A replica's own numbers are constants to it, and have no node. */
  const nodeCountOf = (own: number): number =>
    compartments[own].variables.length + (own === 0 ? swarm.skin.parameters.length : 0);
  const readsOf = (
    expression: Expression | undefined,
    own: number,
    found = new Set<string>(),
  ): Set<string> => {
    if (expression?.kind === 'variable' && expression.index < nodeCountOf(own))
      found.add(nodeOf(own, expression.index));
    if (expression?.kind === 'old') found.add(nodeOf(own, expression.index));
    if (expression?.kind === 'member' && expression.part === 'variable')
      found.add(
        nodeOf((compartments[own].neighbourhoods?.[expression.neighbourhood].of ?? 0) + 1, expression.index),
      );
    if (expression?.kind === 'sensed') found.add(`c${own}n${expression.neighbourhood}`);
    if (expression?.kind === 'force') found.add(`c${own}f${expression.force}`);
    if (expression?.kind === 'living') found.add(countNodeOf(expression.population));
    if (expression?.kind === 'skin') found.add(nodeOf(0, expression.index));
    if (expression?.kind === 'aggregate') readsOf(expression.operand, expression.population + 1, found);
    for (const operand of expression ? operandsOf(expression) : []) readsOf(operand, own, found);
    return found;
  };

  const edges: string[] = [];
  const textOf = (expression: Expression, own: number, prefix = ''): string =>
    label(prefix + formatExpression(expression, swarm, compartments[own]));
  const assignmentLine = (
    node: string,
    { index, value }: Assignment,
    own: number,
    prefix?: string,
  ): string => {
    for (const read of readsOf(value, own)) edges.push(`${read} -> ${node} [style=dotted]`);
    edges.push(`${node} -> ${nodeOf(own, index)} [style=dotted]`);
    return `    ${node} [shape=box, style=dotted, ${textOf(value, own, prefix)}];`;
  };

  function* neighbourhoodLines(own: number): Generator<string> {
    for (const [rank, near] of (compartments[own].neighbourhoods ?? []).entries()) {
      const node = `c${own}n${rank}`;
      const placed = (isSearched(near) ? [own - 1, near.of] : []).flatMap((population) =>
        positionOf(swarm.populations[population]).map((index) => nodeOf(population + 1, index)),
      );
      yield `    ${node} [shape=hexagon, ${label(membersText(near, swarm))}];`;
      for (const read of new Set([...placed, ...picksOf(near).flatMap((pick) => [...readsOf(pick, own)])]))
        edges.push(`${read} -> ${node} [style=dotted]`);
    }
  }

  function* forceLines(own: number): Generator<string> {
    for (const [rank, { name, of, mass }] of (compartments[own].forces ?? []).entries()) {
      const placed = [own - 1, of].flatMap((population) =>
        positionOf(swarm.populations[population]).map((index) => nodeOf(population + 1, index)),
      );
      yield `    c${own}f${rank} [shape=hexagon, ${label(`${name}: a force, of ${swarm.populations[of].name}`)}];`;
      for (const read of new Set([...placed, ...readsOf(mass, of + 1)]))
        edges.push(`${read} -> c${own}f${rank} [style=dotted]`);
    }
  }

  function* lifeLines(own: number): Generator<string> {
    const { name, life } = swarm.populations[own - 1];
    if (!life) return;
    yield `    ${countNodeOf(own - 1)} [${label(`count(${name})`)}];`;
    for (const { key, value } of conditionsOf(life)) {
      const node = `c${own}${key}`;
      yield `    ${node} [shape=diamond, ${textOf(value, own, key === 'dies' ? 'dies: ' : 'divides: ')}];`;
      for (const read of readsOf(value, own)) edges.push(`${read} -> ${node} [style=dotted]`);
      edges.push(`${node} -> ${countNodeOf(own - 1)} [style=dotted]`);
    }
    for (const role of ROLES)
      for (const [rank, assignment] of (life.divides?.[role] ?? []).entries()) {
        yield assignmentLine(`c${own}${role}${rank}`, assignment, own, `${role}: `);
        edges.push(`c${own}when -> c${own}${role}${rank} [style=dashed]`);
      }
  }

  yield 'digraph vesicle {\n  rankdir=LR;';
  for (const [own, compartment] of compartments.entries()) {
    const text = (expression: Expression): string => textOf(expression, own);
    const population = swarm.populations[own - 1];
    yield `  subgraph cluster_${own} {`;
    yield `    ${label(own === 0 ? 'the skin' : `${population.name}: ${counted(population.count, 'replica')}${population.life ? ' at the start' : ''}`)};`;
    for (let index = 0; index < nodeCountOf(own); index++)
      yield `    ${nodeOf(own, index)} [${label(columnName(compartment, index))}];`;
    for (const [rank, input] of compartment.inputs.entries())
      yield assignmentLine(`c${own}i${rank}`, input, own);
    let rank = 0;
    for (const { guard, production, shares } of compartment.programs) {
      const node = `c${own}p${rank++}`;
      const reads = readsOf(production, own);
      yield `    ${node} [shape=box, ${text(production)}];`;
      for (const read of reads) edges.push(`${read} -> ${node}`);
      for (const read of readsOf(guard, own))
        if (!reads.has(read)) edges.push(`${read} -> ${node} [style=dashed]`);
      for (const { target, ratio } of shares)
        edges.push(`${node} -> ${nodeOf(compartmentOfTarget(target, own), target.index)} [${text(ratio)}]`);
    }
    if (own > 0) yield* [...neighbourhoodLines(own), ...forceLines(own), ...lifeLines(own)];
    yield '  }';
  }
  for (const edge of edges) yield `  ${edge};`;
  yield '}';
}
