// Compiles a swarm: one fused kernel for each population's step, and the skin's kernels around them.
import { REDUCTIONS, type Kernel, type Output, type Value } from '../../kernel/kernel.js';
import type { Precision } from '../../kernel/precision.js';
import { compileForces } from '../forces/compile.js';
import { apply, partsOf, type Aggregate } from '../model/expression.js';
import { idIfAstray, wrappingOf } from '../model/geometry.js';
import { idCountOf, type Population, type Swarm, type Trace } from '../model/swarm.js';
import { linkedBy, SensingCompiler } from '../neighbours/compile.js';
import { usableIdCounts } from '../neighbours/exact-ids.js';
import { refuseBlurredSpace } from '../neighbours/exact-space.js';
import type { Interior } from '../neighbours/plan.js';
import { geographyOf } from '../roaming/geography.js';
import { ROW_COLUMN_COUNT } from '../roaming/plan.js';
import {
  COUNT_PARTS,
  countOfLiving,
  latePartsOf,
  Slots,
  slotsByPopulation,
  upwardAggregate,
  type Downward,
  type Upward,
} from './exchange.js';
import { lowerDivision, lowerFate, rememberedBy } from './life.js';
import { hasLookahead } from './lookahead.js';
import { Lowering, type OutwardShare, type Surroundings } from './lowering.js';
import { blockedByNan } from './nan-flow.js';
import { markColumnOf, NanWatch, stopsAtFirst, type Watching } from './nan-watch.js';
import type { Plan, PopulationPlan, SkinPlan } from './plan.js';
import type { Variation } from './variation.js';

/** A population's step, complete but for the outputs, which the skin has yet to ask for. */
interface StepBody {
  readonly lowering: Lowering;
  readonly forSkin: readonly OutwardShare[];
  /** The column of its mark of NaN, if it has one. */
  readonly mark?: number;
  /** That of a replica that dies in the step, which goes up since its row will be gone. */
  readonly lostMark?: Value;
  /** Only of a mortal population: what ends the step once the children are there. */
  readonly settling?: Lowering;
}

const firstExtraColumn = (own: Population, mark?: number): number =>
  markColumnOf(own) + Number(mark !== undefined);

/** A longer step spends too little of its time on a grid's edges to repay a second kernel. */
const MOST_TWICE_COMPILED = 2000;

interface Exchange {
  readonly down: Slots<Downward>;
  readonly up: Slots<Upward>;
  readonly observed: Slots<Upward>;
  readonly variation?: Variation;
}

const totalsIn =
  ({ down, observed }: Pick<Exchange, 'down' | 'observed'>) =>
  (aggregate: Aggregate): number =>
    down.slotOf({ kind: 'total', slot: observed.slotOf(upwardAggregate(aggregate, false)) });

const countsIn =
  (down: Slots<Downward>): NonNullable<Surroundings['living']> =>
  (population, part) =>
    down.slotOf({ kind: 'living', population, part });

const surroundingsOf = (own: Population, { down, variation }: Exchange): Surroundings => ({
  count: idCountOf(own),
  isStep: true,
  variation,
  skinVariable: (index) => down.slotOf({ kind: 'variable', index }),
  living: countsIn(down),
});

function lowerStep(
  swarm: Swarm,
  population: number,
  precision: Precision,
  exchange: Exchange,
  watching: Watching,
  members: Surroundings['members'],
): StepBody {
  const own = swarm.populations[population];
  const { inputs, programs, life } = own;
  const [{ down }, surroundings] = [exchange, { ...surroundingsOf(own, exchange), members }];
  const lowering = new Lowering(precision, surroundings);
  const watch = new NanWatch(lowering, own, watching);
  watch.assign(inputs);
  const forSkin = watch.runPrograms(programs);
  [...swarm.skin.programs]
    .flatMap(({ shares }) => shares.map(({ target }) => target))
    .filter((target) => target.kind === 'replicas')
    .forEach((target, rank) => {
      if (target.population !== population) return;
      watch.isFed(target.index);
      lowering.receive(target.index, down.slotOf({ kind: 'share', rank, population, index: target.index }));
    });
  watch.foresee(life);
  watch.finish();
  watch.keepStopped();
  const mark = watch.isUsed ? markColumnOf(own) : undefined;
  if (!life) {
    lowering.assign(wrappingOf(own));
    return { lowering, forSkin, mark };
  }

  const lostMark = watching === 'passing' && life.dies ? watch.markLostIf(life.dies) : undefined;
  const [settling, first] = [new Lowering(precision, surroundings), firstExtraColumn(own, mark)];
  lowerFate(lowering, life, first, stopsAtFirst(watching) ? lowering.column(markColumnOf(own)) : undefined);
  const divisionWatch = new NanWatch(settling, own, mark === undefined ? 'none' : watching);
  lowerDivision(settling, life, first, divisionWatch);
  settling.assign(wrappingOf(own));
  divisionWatch.keepStopped();
  return { lowering, forSkin, mark, lostMark, settling };
}

/** The skin is one lane, so its outputs are combined with nothing. */
const skinOutputs = (values: readonly Value[]): Output[] =>
  values.map((value) => ({ value, reduction: 'sum' }));

function compileSkin(
  swarm: Swarm,
  precision: Precision,
  bodies: readonly StepBody[],
  { down, up, observed, variation }: Exchange,
  watching: Watching,
): SkinPlan {
  const { skin, stop, record } = swarm;
  const settings = { variation, firstSetting: markColumnOf(skin) + 1 };
  const reading = (slots: Slots<Upward>, isInput: boolean): Lowering =>
    new Lowering(precision, {
      ...settings,
      aggregate: (aggregate) => slots.slotOf(upwardAggregate(aggregate, isInput)),
    });

  const read = [...skin.inputs, ...(record?.values ?? []), ...(stop ? [{ value: stop }] : [])];
  const late = read.flatMap(({ value }) =>
    partsOf(value).flatMap((part) =>
      part.kind === 'aggregate' ? latePartsOf(upwardAggregate(part, false)) : [],
    ),
  );
  for (const each of late)
    if (each.kind === 'aggregate') totalsIn({ down, observed })(each);
    else for (const part of ['high', 'low'] as const) countsIn(down)(each.population, part);

  const initializing = new Lowering(precision, settings);
  const initialWatch = new NanWatch(initializing, skin, stopsAtFirst(watching) ? watching : 'none');
  initialWatch.assign(skin.initial);
  initialWatch.finish();

  const beginning = reading(up, true);
  const watch = new NanWatch(beginning, skin, watching);
  watch.assign(skin.inputs);
  const afterInputs = Array.from({ length: markColumnOf(skin) }, (_, index) => beginning.column(index));
  const shares = watch.runPrograms(skin.programs);
  for (const { forSkin } of bodies) for (const { target } of forSkin) watch.isFed(target.index);
  watch.finish();
  const sent = down.items.map((item) => {
    switch (item.kind) {
      case 'living':
        return beginning.value(COUNT_PARTS[item.part](countOfLiving(item.population)));
      case 'variable':
        return afterInputs[item.index];
      case 'varied':
        return beginning.value(item.value);
      case 'share':
        return beginning.total([shares[item.rank]]);
      case 'total':
        return beginning.total([]);
    }
  });
  const begin = beginning.finish(skinOutputs(sent));
  const carriedCount = up.items.length;

  const ending = reading(up, false);
  bodies.forEach(({ forSkin }, population) => {
    for (const skinIndex of new Set(forSkin.map(({ target }) => target.index))) {
      ending.receive(skinIndex, up.slotOf({ kind: 'shares', population, reduction: 'sum', skinIndex }));
    }
  });
  const endWatch = new NanWatch(ending, skin, watching);
  const conditions = stop ? [stop, apply('and', apply('not', stop), blockedByNan(stop))] : [];
  const truths = conditions.map((each) => ending.builder.convert(ending.value(each), 'truth'));
  if (stop) endWatch.markIf(truths[1], skin.variables.length);
  endWatch.finish();
  const end = ending.finish(skinOutputs(truths));
  if (stopsAtFirst(watching))
    bodies.forEach((_, population) => up.slotOf({ kind: 'mark', population, reduction: 'max' }));
  const lostMarkSlots = bodies.map(({ lostMark }, population) =>
    lostMark === undefined ? undefined : up.slotOf({ kind: 'mark', population, reduction: 'max' }),
  );
  const astraySlots = swarm.populations.map(
    ({ motion }, population) =>
      motion && up.slotOf({ kind: 'astray', population, reduction: 'min', operand: idIfAstray(motion) }),
  );
  const countSlots = swarm.populations.map(
    ({ life }, population) => life && up.slotOf(upwardAggregate(countOfLiving(population), false)),
  );

  const recording = reading(observed, false);
  const recorded = (record?.values ?? []).map(({ value }) => recording.value(value));

  const lateSlots = up.items.flatMap((item, slot) =>
    latePartsOf(item).length > 0 ? { up: slot, observed: observed.slotOf(item) } : [],
  );

  return {
    precision,
    columnCount: markColumnOf(skin) + 1,
    series: swarm.series ?? [],
    initialize: initializing.finish(),
    begin,
    end,
    record: recording.finish(skinOutputs(recorded)),
    stepSlots: slotsByPopulation(up, bodies.length),
    observeSlots: slotsByPopulation(observed, bodies.length),
    lostMarkSlots,
    astraySlots,
    countSlots,
    lateSlots: late.length > 0 ? lateSlots : undefined,
    carriedCount,
    hasLookahead: lateSlots.length === 0 && hasLookahead([begin, end]),
  };
}

/** Shares come from those that die too, and aggregates only from those that a step leaves. One that is stopped lives. */
const isOfLiving = ({ kind }: Upward, { lostMark }: StepBody): boolean =>
  kind === 'mark' ? lostMark === undefined : kind !== 'shares';

const isInTime = (item: Upward): boolean => latePartsOf(item).length === 0;

/** The outputs that are not its own are those of no replica. */
function withOutputs(
  { lowering, forSkin, mark, lostMark }: StepBody,
  wanted: readonly Upward[],
  isOwn: (item: Upward) => boolean,
): Kernel {
  const valueOf = (item: Upward): Value => {
    if (!isOwn(item)) return lowering.builder.literal('real', REDUCTIONS[item.reduction].ofNone);
    if (item.kind === 'mark')
      return lostMark ?? (mark === undefined ? lowering.builder.literal('real', 0) : lowering.column(mark));
    if (item.kind === 'shares')
      return lowering.total(forSkin.filter(({ target }) => target.index === item.skinIndex));
    return item.kind === 'aggregate' && item.isForNextStep
      ? lowering.valueBeforeNextStep(item.operand)
      : lowering.value(item.operand);
  };
  return lowering.finish(wanted.map((item) => ({ value: valueOf(item), reduction: item.reduction })));
}

function compilePopulation(
  own: Population,
  body: StepBody,
  watching: Watching,
  wanted: { up: readonly Upward[]; observed: readonly Upward[]; trace?: Trace },
  exchange: Exchange,
): PopulationPlan {
  const { variation } = exchange;
  const [{ count, variables, initial }, { mark, settling }, { precision }] = [
    own,
    body,
    body.lowering.builder,
  ];
  const initializing = new Lowering(precision, { count, variation });
  const watch = new NanWatch(initializing, own, stopsAtFirst(watching) ? watching : 'none');
  if (mark !== undefined) initializing.setColumn(mark, initializing.builder.literal('real', 0));
  watch.assign(initial);
  watch.finish();
  initializing.assign(wrappingOf(own));
  return {
    count,
    variableCount: variables.length,
    columnCount: firstExtraColumn(own, mark),
    initialize: withOutputs({ lowering: initializing, forSkin: [], mark }, wanted.up, isInTime),
    step: withOutputs(body, wanted.up, (item) => isInTime(item) && (!settling || !isOfLiving(item, body))),
    observe: withOutputs(
      {
        lowering: new Lowering(precision, {
          count: idCountOf(own),
          variation,
          living: countsIn(exchange.down),
          aggregate: totalsIn(exchange),
        }),
        forSkin: [],
      },
      wanted.observed,
      () => true,
    ),
    trace: {
      replicas: wanted.trace?.replicas ?? [],
      columns: wanted.trace?.variables.map(({ index }) => index) ?? [],
    },
  };
}

/** Only a variation that has been through one compile knows all that the replicas read, and so gives a plan that can run. */
export function compile(
  swarm: Swarm,
  precision: Precision,
  watching: Watching = 'passing',
  variation?: Variation,
): Plan {
  const exchange: Exchange = { down: new Slots(), up: new Slots(), observed: new Slots(), variation };
  for (const value of variation?.sent.items ?? []) exchange.down.slotOf({ kind: 'varied', value });
  refuseBlurredSpace(swarm, precision);
  const idCounts = usableIdCounts(swarm, precision);
  const neighbours = new SensingCompiler(swarm, precision);
  const lower = (population: number, interior?: Pick<Interior, 'least'>): StepBody =>
    lowerStep(
      swarm,
      population,
      precision,
      exchange,
      watching,
      neighbours.membersOf(swarm.populations[population], interior),
    );
  const bodies = swarm.populations.map((_, population) => lower(population));
  const forces = swarm.populations.map((own) =>
    compileForces(swarm, own, (holder) => new Lowering(precision, surroundingsOf(holder, exchange))),
  );
  // A plain model has one precision, whether or not its outermost membrane has become a skin.
  const skin = compileSkin(
    swarm,
    swarm.plain ? precision : (variation?.skinPrecision ?? 'f64'),
    bodies,
    exchange,
    watching,
  );
  const populations = swarm.populations.map((each, population): PopulationPlan => {
    const up = skin.stepSlots[population].map((slot) => exchange.up.items[slot]);
    const kernels = compilePopulation(
      each,
      bodies[population],
      watching,
      {
        up,
        observed: skin.observeSlots[population].map((slot) => exchange.observed.items[slot]),
        trace: swarm.record?.traces.find((trace) => trace.population === population),
      },
      exchange,
    );
    const plan = forces[population] ? { ...kernels, forces: forces[population] } : kernels;
    const sensing = neighbours.planOf(population);
    if (!sensing) return plan;
    const [roaming, { settling, mark }] = [neighbours.roaming.plans[population], bodies[population]];
    if (roaming) {
      const life = settling && {
        settle: withOutputs(
          { lowering: settling, forSkin: [], mark },
          up,
          (item) => isInTime(item) && isOfLiving(item, bodies[population]),
        ),
        divides: each.life?.divides !== undefined,
        countOutput: skin.stepSlots[population].indexOf(skin.countSlots[population] ?? NaN),
      };
      const columnCount = plan.columnCount + rememberedBy(each.life).length + ROW_COLUMN_COUNT;
      return { ...plan, columnCount, sensing, roaming: { ...roaming, idCount: idCounts[population], life } };
    }
    const inside =
      plan.step.codes.length <= MOST_TWICE_COMPILED ? neighbours.interiorOf(population) : undefined;
    const interior = inside && { ...inside, step: withOutputs(lower(population, inside), up, isInTime) };
    return { ...plan, sensing: { ...sensing, interior } };
  });
  return {
    agents: { precision, givenCount: exchange.down.items.length, populations },
    skin,
    links: swarm.populations.map((each) => linkedBy(each).map(({ links }) => links)),
    geography: geographyOf(swarm, neighbours),
    nan: {
      watching,
      marks: [markColumnOf(swarm.skin), ...bodies.map(({ mark }) => mark)],
      slots: exchange.up.items.flatMap(({ kind }, slot) => (kind === 'mark' ? slot : [])),
    },
    exchange: { down: exchange.down.items, up: exchange.up.items },
  };
}
