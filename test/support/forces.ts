// Sets of bodies, and their pulls by the plain formulas: a direct sum, or Ewald's with Gaussians.
import { createRequire } from 'node:module';
import { threefry } from '../../src/math/threefry.js';
import { run, yaml } from './run.js';

const { erfc } = createRequire(import.meta.url)('cephes');

function drawsOf(seed) {
  let turn = 0;
  const uniform = () => (threefry(seed, 19, turn++, 0)[0] + 0.5) / 2 ** 32;
  return { uniform, normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()) };
}

const three = (make) => [0, 1, 2].map(make);

/** Each gives the function that makes a body, as [x, y, z, mass], of its id. They lie in and around the unit cube. */
export const SETS = {
  uniform:
    ({ uniform }) =>
    () => [...three(uniform), 1],
  clustered({ uniform, normal }) {
    const centres = Array.from({ length: 12 }, () => three(uniform));
    return () => {
      const halo = Math.floor(12 * uniform() ** 2);
      const spread = 0.03 / 2 ** halo / Math.sqrt(-Math.log(uniform()));
      return [...centres[halo].map((centre) => centre + spread * normal()), 0.5 + uniform()];
    };
  },
  neutral:
    ({ uniform }) =>
    (id) => [...three(uniform), id % 2 ? 1 : -1],
  crystal(_, count) {
    const side = 2 * Math.ceil(Math.cbrt(count) / 2);
    return (id) => {
      const site = three((axis) => Math.floor(id / side ** axis) % side);
      return [...site.map((along) => along / side), (site[0] + site[1] + site[2]) % 2 ? 1 : -1];
    };
  },
  sheet:
    ({ uniform }) =>
    () => [uniform(), uniform(), 0.25, 1],
  line:
    ({ uniform }) =>
    (id) => [id / 4096, 0.5, 0.5, 1 + uniform()],
  'a few heavy':
    ({ uniform }) =>
    (id) => [...three(uniform), id % 700 === 5 ? 1e5 : 1],
  'a core in a heavy halo':
    ({ normal }) =>
    (id) => [...three(() => (id % 4 ? 1 : 1e4) * normal()), (id % 4 ? 1 : 1e4) * (id % 8 > 3 ? 1 : -1)],
  'a small cloud far off':
    ({ normal }) =>
    (id) => [...three(() => (id % 64 === 3 ? 3e4 + 1e4 * normal() : normal())), id % 64 === 3 ? 1e4 : 1],
  'one far out':
    ({ normal }) =>
    (id) => [...three(() => (id === 3 ? 1e15 : normal())), 1],
};

/** In f32's numbers, so that both precisions have the same bodies. */
export function bodiesOf(set, count, seed, box) {
  const make = SETS[set](drawsOf(seed), count);
  const inBox = (value, axis) =>
    box && axis < 3 ? (value - Math.floor(value)) * box[axis] * (1 - 2 ** -22) : value;
  return Array.from({ length: count }, (_, id) =>
    make(id).map((value, axis) => Math.fround(inBox(value, axis))),
  );
}

function direct(bodies, target, softening) {
  const pull = [0, 0, 0, 0];
  for (const body of bodies) {
    if (body === target) continue;
    const way = three((axis) => body[axis] - target[axis]);
    const distance = Math.hypot(...way, softening);
    way.forEach((along, axis) => (pull[axis] += (body[3] * along) / distance ** 3));
    pull[3] -= body[3] / distance;
  }
  return pull;
}

/** Both of Ewald's sums end where their Gaussian is e to the minus this squared. */
const REACH = 4.9;

function ewald(bodies, targets, softening, box) {
  const [cutoff, volume] = [Math.min(...box), box[0] * box[1] * box[2]];
  const alpha = REACH / cutoff;
  const mass = bodies.reduce((all, body) => all + body[3], 0);
  const pulls = targets.map((target) => {
    const pull = [0, 0, 0, (Math.PI * mass) / (alpha ** 2 * volume)];
    for (const body of bodies) {
      const nearest = three((axis) => {
        const way = body[axis] - target[axis];
        return Math.abs(way) > box[axis] / 2 ? way - Math.sign(way) * box[axis] : way;
      });
      if (body === target) pull[3] += (2 * alpha * body[3]) / Math.sqrt(Math.PI);
      for (let image = 0; body !== target && image < 8; image++) {
        const way = nearest.map(
          (along, axis) => along - ((image >> axis) & 1) * (along < 0 ? -1 : 1) * box[axis],
        );
        const r = Math.sqrt(way[0] ** 2 + way[1] ** 2 + way[2] ** 2);
        if (r > cutoff && image > 0) continue;
        const s = image === 0 ? Math.hypot(r, softening) : r;
        // The error function of a small argument, over that, would lose its digits.
        const [x, gauss] = [alpha * r, ((2 * alpha) / Math.sqrt(Math.PI)) * Math.exp(-((alpha * r) ** 2))];
        const smooth = x < 0.01 ? gauss * (1 + (2 * x * x) / 3 + (4 * x ** 4) / 15) : (1 - erfc(x)) / r;
        const slope = x < 0.01 ? gauss * alpha ** 2 * (2 / 3 + (4 * x * x) / 15) : (smooth - gauss) / r ** 2;
        way.forEach((along, axis) => (pull[axis] += body[3] * along * (s ** -3 - slope)));
        pull[3] -= body[3] * (1 / s - smooth);
      }
    }
    return pull;
  });
  const most = box.map((size) => Math.floor((REACH * alpha * size) / Math.PI));
  for (let i = 0; i <= most[0]; i++)
    for (let j = i > 0 ? -most[1] : 0; j <= most[1]; j++)
      for (let k = i > 0 || j > 0 ? -most[2] : 1; k <= most[2]; k++) {
        const wave = [i, j, k].map((turns, axis) => (2 * Math.PI * turns) / box[axis]);
        const square = wave[0] ** 2 + wave[1] ** 2 + wave[2] ** 2;
        if (square > (2 * REACH * alpha) ** 2) continue;
        const phaseOf = (body) => wave[0] * body[0] + wave[1] * body[1] + wave[2] * body[2];
        const weight = ((8 * Math.PI) / volume / square) * Math.exp(-square / (4 * alpha ** 2));
        let [cosines, sines] = [0, 0];
        for (const body of bodies) {
          cosines += weight * body[3] * Math.cos(phaseOf(body));
          sines += weight * body[3] * Math.sin(phaseOf(body));
        }
        targets.forEach((target, rank) => {
          const [cosine, sine] = [Math.cos(phaseOf(target)), Math.sin(phaseOf(target))];
          wave.forEach((along, axis) => (pulls[rank][axis] += along * (sines * cosine - cosines * sine)));
          pulls[rank][3] -= cosines * cosine + sines * sine;
        });
      }
  return pulls;
}

export const truePulls = (bodies, targets, { softening = 0, box } = {}) =>
  box ? ewald(bodies, targets, softening, box) : targets.map((target) => direct(bodies, target, softening));

export const READS = { fx: 'pull.x', fy: 'pull.y', fz: 'pull.z', depth: 'pull.potential' };

/** One step, which leaves each body its pull. */
export function scenarioOf(bodies, { softening = 0, error = 1e-3, box } = {}) {
  const p = {
    table: 'bodies.csv',
    position: ['x', 'y', 'z'],
    variables: { fx: 0, fy: 0, fz: 0, depth: 0 },
    forces: { pull: { mass: 'm', softening, error } },
    inputs: READS,
  };
  return yaml(JSON.stringify({ steps: 1, space: box && { size: box, wrap: true }, populations: { p } }), {
    'bodies.csv': ['x,y,z,m', ...bodies].join('\n'),
  });
}

export const pullsIn = (state, name = 'p') =>
  state[name][`${name}.fx`].map((_, id) =>
    Object.keys(READS).map((part) => state[name][`${name}.${part}`][id]),
  );

const rootMean = (squares) => Math.sqrt(squares.reduce((a, b) => a + b) / squares.length);

/** The RMS errors of the pull and of the potential, over their RMS or else over these least sizes. */
export function errorsOf(pulls, truths, least = [0, 0]) {
  return [[0, 1, 2], [3]].map((parts, rank) => {
    const squareOf = (values) => parts.reduce((all, part) => all + values[part] ** 2, 0);
    const misses = pulls.map((pull, at) => squareOf(pull.map((value, part) => value - truths[at][part])));
    return rootMean(misses) / Math.max(least[rank], rootMean(truths.map(squareOf)));
  });
}

/** Runs the bodies at each error, and gives the errors of every so many, over what was allowed. */
export async function sharesOfError(bodies, setting, errors, options, { every = 16, least = [0, 0] } = {}) {
  const isChecked = (_, id) => id % every === 3;
  const [truths, shares] = [truePulls(bodies, bodies.filter(isChecked), setting), []];
  for (const error of errors) {
    const { state } = await run(scenarioOf(bodies, { ...setting, error }), {
      backend: 'cpu',
      threads: 1,
      ...options,
    });
    shares.push(...errorsOf(pullsIn(state).filter(isChecked), truths, least).map((each) => each / error));
  }
  return shares;
}

/** Bodies that move, die and divide, in the field of their own and of a grid, which feels them in turn. */
export const restless = ({ count = 2300, wrap = false, steps = 3 } = {}) =>
  yaml(`
steps: ${steps}
space: { size: [1, 1.25, 1], wrap: ${wrap} }
skin: { variables: { g: 1 }, inputs: { g: 1 + mean(star.x) } }
populations:
  star:
    count: ${count}
    position: [x, y, z]
    variables: { x: 'uniform(0, 1) ^ 3', y: 'normal(0.5, 0.1)', z: 'uniform(0, 1)', m: '(id % 10 > 0) * uniform(-1, 3)' }
    forces:
      pull: { mass: m * skin.g / count(star), softening: 0.02, error: 0.01 }
      push: { of: site, mass: -u, softening: 0.1, error: 0.1 }
    inputs: { x: x + 0.02 * (pull.x + push.x), y: y + 0.02 * pull.y, z: z + 0.02 * pull.potential }
    dies: uniform(0, 1) < 0.03
    divides: { when: 'uniform(0, 1) < 0.04', child: { x: x + 0.01 } }
  site:
    grid: [9, 8, 4]
    variables: { u: (id % 7 == 0) / 100 }
    neighbours: { next: { offsets: von-neumann } }
    forces: { pull: { of: star, mass: 1 / ${count}, softening: 0.05, error: 0.01 } }
    inputs: { u: (u > 0) * (mean(next.u) + abs(pull.x) / 100) }
record: { values: { x: mean(star.x), u: sum(site.u) }, traces: { star: { replicas: 1 } } }
`);

/** Only a few probes are pulled, which keeps a tree quick on an interpreter. */
export const probed = ({ sources, wrap = false, steps = 20, error = 0.3 }) =>
  yaml(`
steps: ${steps}
space: { size: [1, 1.25, 1], wrap: ${wrap} }
populations:
  dust:
    count: ${sources}
    position: [x, y, z]
    variables: { x: 'normal(0.5, 0.2)', y: 'normal(0.5, 0.2)', z: 'uniform(0, 1) ^ 4' }
    inputs: { x: x + (y - 0.5) / 10, y: y - (x - 0.5) / 10 }
  probe:
    count: 5
    position: [x, y, z]
    variables: { x: id / 5, y: 0.5, z: 0.1 }
    forces: { pull: { of: dust, mass: (id % 5 - 0.5) / ${sources}, softening: 0.03, error: ${error} } }
    inputs: { x: x + pull.x / 50, y: y + pull.y / 50, z: z + pull.potential / 50 }
record: { values: { x: mean(probe.x) }, traces: { probe: { replicas: 1 } } }
`);
