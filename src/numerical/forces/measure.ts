// An agent's part in measuring the error of a force: its last step's pulls on a sample, and direct sums in f64.
import type { ReplyOf } from '../../wire/calls.js';
import { slicesOf } from '../engines/blocks.js';
import type { OpenSummer, Summer } from './engine.js';
import { noBodies } from './exchange.js';
import { ranksHeldBy, type Field } from './field.js';
import type { MEASURE } from './messages.js';
import { Method } from './method.js';
import { bodiesAt, bodiesBetween, BODY_WIDTH, LAX, leafOf, MASS, type Bodies } from './tree.js';
import { waveSumsOf } from './wave-sums.js';

/** Ewald's sum is taken to this share of the force's error. */
const FINER = 0.03;

const PIECE_BODIES = 2 ** 17;
const SPAN_BODIES = 2 ** 10;

/** What these sources give the targets, but for the potential that the waves give each of its own mass. */
async function directSums(
  summer: Summer,
  { ewald, stride }: Method,
  sources: Bodies,
  given: Bodies,
): Promise<Float64Array> {
  const targets = {
    ids: given.ids,
    values: given.values.map((value, at) => (at % BODY_WIDTH === MASS ? 0 : value)),
  };
  const [pulls, sums] = [
    new Float64Array(targets.values.length),
    new Float64Array(2 * (ewald?.waveCount ?? 0)),
  ];
  const addPulls = async (waves: Float64Array): Promise<void> => {
    await summer.setWaves(waves);
    (await summer.probe(targets, [LAX])).forEach((value, at) => (pulls[at] += value));
  };
  for (const { first, end } of slicesOf({ first: 0, end: sources.ids.length }, PIECE_BODIES)) {
    await summer.graft(leafOf(bodiesBetween(sources, first, end), stride), 0);
    await addPulls(new Float64Array(0));
    const spans = Uint32Array.from(
      slicesOf({ first: 0, end: end - first }, SPAN_BODIES).flatMap((span) => [span.first, span.end]),
    );
    if (ewald) (await waveSumsOf(summer, ewald, spans, 0)).forEach((value, at) => (sums[at] += value));
  }
  await summer.graft(leafOf(noBodies(Float64Array), stride), 0);
  if (ewald) await addPulls(ewald.wavesOf(sums));
  return pulls;
}

export async function measure(
  { method, engine, last }: Field,
  open: OpenSummer,
): Promise<ReplyOf<typeof MEASURE>> {
  if (!last) return {};
  const { checked, rank, strictness, typical, direct } = last;
  const held = ranksHeldBy(checked.holders, rank);
  const [summed, own] = [
    new Float64Array(checked.values.length),
    await engine.probe(bodiesAt(checked, held), [strictness]),
  ];
  // Where all agents have all sources, each takes its own targets. Otherwise each takes its own sources.
  const [sources, taken] = direct
    ? [direct, held]
    : [(await engine.branches()).bodies, [...checked.ids.keys()]];
  const exactly = new Method({ ...method.force, error: FINER * method.force.error }, 'f64', 0);
  const summer = await open(exactly, sources.ids.length * (taken.length + (exactly.ewald?.waveCount ?? 0)));
  const [exact, sums] = [
    new Float64Array(summed.length),
    await directSums(summer, exactly, sources, bodiesAt(checked, taken)).finally(() => summer.close()),
  ];
  const pullAt = (pulls: typeof own, at: number): typeof own =>
    pulls.subarray(BODY_WIDTH * at, BODY_WIDTH * (at + 1));
  taken.forEach((target, at) => exact.set(pullAt(sums, at), BODY_WIDTH * target));
  held.forEach((target, at) => {
    summed.set(pullAt(own, at), BODY_WIDTH * target);
    if (exactly.ewald)
      exact[BODY_WIDTH * target + MASS] += checked.values[BODY_WIDTH * target + MASS] * exactly.ewald.atZero;
  });
  return { parts: { summed, exact, typical: Float64Array.from(typical), isDirect: !!direct } };
}
