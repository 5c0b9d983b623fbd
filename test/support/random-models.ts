// Random swarms, and a direct reading of the ENPS step to check them against.
import fc from 'fast-check';
import { ci, cn, membrane, op, rule, system } from './xml.js';

const small = fc.integer({ min: -20, max: 20 }).map((n) => n / 10);

/** Trees of ['add', a, b], names and numbers. Nothing in them grows fast, so a few steps stay finite. */
function productions(names) {
  const leaf = fc.oneof(fc.constantFrom(...names), fc.constantFrom(...names), small);
  const above = (inner) =>
    fc.oneof(
      inner,
      fc.tuple(fc.constantFrom('add', 'minus'), inner, inner),
      fc.tuple(fc.constant('times'), inner, small),
      fc.tuple(inner, inner).map(([a, b]) => ['div', a, ['add', 1, ['pow', b, 2]]]),
    );
  return above(above(leaf));
}

function programs(names, targets, most) {
  const program = fc.record({
    production: productions(names),
    enzyme: fc.option(fc.constantFrom(...names), { freq: 2, nil: undefined }),
    terms: fc.array(fc.tuple(fc.integer({ min: 1, max: 5 }), fc.constantFrom(...targets)), {
      minLength: 1,
      maxLength: 3,
    }),
  });
  return fc.array(program, { minLength: 1, maxLength: most });
}

const OWN = ['a', 'b', 'c', 'e'];
const SKIN = ['s', 't'];

/** A swarm with no inputs, which is an ordinary ENPS. Variable k of replica i starts as base + slope * (i % 7). */
export const pureSwarms = (mostReplicas) =>
  fc.record({
    steps: fc.integer({ min: 1, max: 6 }),
    skin: fc.record({
      initial: fc.tuple(small, small),
      programs: programs(SKIN, [...SKIN, 'p.a', 'p.b', 'q.c'], 3),
    }),
    populations: fc.tuple(
      ...['p', 'q'].map((name) =>
        fc.record({
          name: fc.constant(name),
          count: fc.integer({ min: 1, max: mostReplicas }),
          initial: fc.tuple(...OWN.map(() => fc.tuple(small, small))),
          programs: programs(OWN, [...OWN, ...OWN, 'skin.s', 'skin.t'], 5),
        }),
      ),
    ),
  });

const SYMBOLS = { add: '+', minus: '-', times: '*', div: '/', pow: '^' };
const infix = (tree) =>
  Array.isArray(tree) ? `(${infix(tree[1])} ${SYMBOLS[tree[0]]} ${infix(tree[2])})` : `(${tree})`;
const programText = ({ production, enzyme, terms }) =>
  `${infix(production)} ${enzyme ? `[${enzyme} ->]` : '->'} ${terms.map((term) => term.join('|')).join(' + ')}`;

// Irrational offsets keep guards away from ties, where one rounding decides.
const initialOf = ([base, slope], rank) => `${base} + ${Math.sqrt(rank + 2) / 100} + ${slope / 7} * (id % 7)`;

/** JSON is YAML too. */
export function scenarioOf({ steps, skin, populations }) {
  const section = ({ name, count, initial, programs }) => [
    name,
    {
      count,
      variables: Object.fromEntries(OWN.map((each, rank) => [each, initialOf(initial[rank], rank)])),
      programs: programs.map(programText),
    },
  ];
  return {
    steps,
    skin: {
      variables: { s: skin.initial[0] + 0.013, t: skin.initial[1] + 0.029 },
      programs: skin.programs.map(programText),
    },
    populations: Object.fromEntries(populations.map(section)),
  };
}

/** Scenarios with draws, inputs, aggregates and records. Without `feedback`, the skin can look ahead. */
export const richScenariosUpTo = (mostReplicas) =>
  fc
    .record({
      swarm: pureSwarms(mostReplicas),
      seed: fc.nat(),
      every: fc.integer({ min: 1, max: 5 }),
      feedback: fc.boolean(),
      steps: fc.integer({ min: 4, max: 12 }),
    })
    .map(({ swarm, seed, every, feedback, steps }) => {
      const scenario = { ...scenarioOf(swarm), seed, steps };
      const {
        skin,
        populations: { p, q },
      } = scenario;
      Object.assign(skin.variables, { signal: 0, seen: 0 });
      skin.inputs = {
        seen: 'mean(p.a) + max(q.b) / 10',
        signal: `sin(step) + uniform(0, 0.1)${feedback ? ' + atan(seen)' : ''}`,
      };
      if (!feedback) skin.programs = ['signal -> 1|p.a + 2|q.c + 100|t'];
      p.variables.b = 'normal(0, 1)';
      p.inputs = { c: 'cos(c) + skin.signal * uniform(-1, 1)' };
      q.inputs = { e: 'exp(-abs(a)) + normal(0, 0.1, id % 3)' };
      scenario.record = {
        every,
        values: { total: 'sum(p.a * p.b)', least: 'min(q.c)', skin: 's + seen' },
        traces: {
          p: { replicas: [0, p.count >> 1, p.count - 1], variables: ['a', 'c'] },
          q: { replicas: [q.count - 1] },
        },
      };
      return scenario;
    });

export const richScenarios = richScenariosUpTo(1500);

/** The same system, with a membrane for each replica and a name of its own for each variable. */
export function flatten(swarm) {
  const { skin, populations } = swarm;
  const ids = (name) => [...Array(populations.find((each) => each.name === name).count).keys()];
  const rename = (tree, as) =>
    Array.isArray(tree)
      ? [tree[0], rename(tree[1], as), rename(tree[2], as)]
      : typeof tree === 'string'
        ? as(tree)
        : tree;
  const toReplicas = ([c, target]) =>
    target.includes('.') ? ids(target[0]).map((id) => [c, `${target[0]}${id}_${target[2]}`]) : [[c, target]];
  const children = populations.flatMap(({ name, initial, programs }) =>
    ids(name).map((id) => {
      const as = (each) => (each.startsWith('skin.') ? each.slice(5) : `${name}${id}_${each}`);
      const start = ([base, slope], rank) => base + Math.sqrt(rank + 2) / 100 + (slope / 7) * (id % 7);
      return {
        name: `${name}${id}`,
        variables: Object.fromEntries(OWN.map((each, rank) => [as(each), start(initial[rank], rank)])),
        programs: programs.map(({ production, enzyme, terms }) => ({
          production: rename(production, as),
          enzyme: enzyme && as(enzyme),
          terms: terms.map(([c, target]) => [c, as(target)]),
        })),
      };
    }),
  );
  const programs = skin.programs.map((program) => ({ ...program, terms: program.terms.flatMap(toReplicas) }));
  return { name: 'skin', variables: scenarioOf(swarm).skin.variables, programs, children };
}

const mathOf = (tree) =>
  Array.isArray(tree)
    ? op(tree[0], mathOf(tree[1]), mathOf(tree[2]))
    : typeof tree === 'string'
      ? ci(tree)
      : cn(tree);
const membraneOf = ({ name, variables, programs, children = [] }) =>
  membrane(
    name,
    variables,
    programs.map(({ production, terms, enzyme }) => rule(mathOf(production), terms, enzyme)),
    children.map(membraneOf),
  );

export const xmlOf = (flat) => system(membraneOf(flat));

/** Steps a flattened model as the definition reads, with nothing of the product in it. */
export function stepByDefinition(flat, steps) {
  const membranes = [flat, ...flat.children];
  let values = Object.assign({}, ...membranes.map(({ variables }) => variables));
  const namesIn = (tree) =>
    Array.isArray(tree) ? tree.slice(1).flatMap(namesIn) : typeof tree === 'string' ? [tree] : [];
  const evaluate = (tree) => {
    if (!Array.isArray(tree)) return typeof tree === 'string' ? values[tree] : tree;
    const [a, b] = [evaluate(tree[1]), evaluate(tree[2])];
    return { add: a + b, minus: a - b, times: a * b, div: a / b, pow: a * a }[tree[0]];
  };
  for (let step = 0; step < steps; step++) {
    const active = membranes
      .flatMap(({ programs }) => programs)
      .filter(
        ({ enzyme, production }) =>
          !enzyme || values[enzyme] > Math.min(...namesIn(production).map((name) => Math.abs(values[name]))),
      );
    const next = { ...values };
    for (const { production } of active) for (const name of namesIn(production)) next[name] = 0;
    for (const { production, terms } of active) {
      const sum = terms.reduce((total, [c]) => total + c, 0);
      for (const [c, target] of terms) next[target] += (c / sum) * evaluate(production);
    }
    values = next;
  }
  return Object.fromEntries(
    membranes.flatMap(({ name, variables }) =>
      Object.keys(variables).map((each) => [`${name}.${each}`, values[each]]),
    ),
  );
}
