// Compiles a swarm: one fused kernel for each population's step, and the skin's kernels around them.
import type { Population, Precision, Swarm, Trace } from '../model/swarm.js';
import { Slots, slotsByPopulation, upwardAggregate, type Downward, type Upward } from './exchange.js';
import type { Kernel, Output, Value } from './kernel.js';
import { hasLookahead } from './lookahead.js';
import { Lowering, type OutwardShare } from './lowering.js';
import type { Plan, PopulationPlan, SkinPlan } from './plan.js';

/** A population's step, complete but for the outputs, which the skin has yet to ask for. */
interface StepBody {
  readonly lowering: Lowering;
  readonly forSkin: readonly OutwardShare[];
}

interface Exchange {
  readonly down: Slots<Downward>;
  readonly up: Slots<Upward>;
  readonly observed: Slots<Upward>;
}

function lowerStep(swarm: Swarm, population: number, precision: Precision, { down }: Exchange): StepBody {
  const { count, inputs, programs } = swarm.populations[population];
  const lowering = new Lowering(precision, {
    count,
    isStep: true,
    skinVariable: (index) => down.slotOf({ kind: 'variable', index }),
  });
  lowering.assign(inputs);
  const forSkin = lowering.runPrograms(programs);
  [...swarm.skin.programs]
    .flatMap(({ shares }) => shares.map(({ target }) => target))
    .filter((target) => target.kind === 'replicas')
    .forEach((target, rank) => {
      if (target.population === population)
        lowering.receive(target.index, down.slotOf({ kind: 'share', rank, population, index: target.index }));
    });
  return { lowering, forSkin };
}

/** The skin is one lane, so its outputs are combined with nothing. */
const skinOutputs = (values: readonly Value[]): Output[] =>
  values.map((value) => ({ value, reduction: 'sum' }));

function compileSkin(
  swarm: Swarm,
  precision: Precision,
  bodies: readonly StepBody[],
  { down, up, observed }: Exchange,
): SkinPlan {
  const { skin, stop, record } = swarm;
  const reading = (slots: Slots<Upward>, isInput: boolean): Lowering =>
    new Lowering(precision, { aggregate: (aggregate) => slots.slotOf(upwardAggregate(aggregate, isInput)) });

  const initializing = new Lowering(precision);
  initializing.assign(skin.initial);

  const beginning = reading(up, true);
  beginning.assign(skin.inputs);
  const columnCount = skin.variables.length + skin.parameters.length;
  const afterInputs = Array.from({ length: columnCount }, (_, index) => beginning.column(index));
  const shares = beginning.runPrograms(skin.programs);
  const sent = down.items.map((item) =>
    item.kind === 'variable' ? afterInputs[item.index] : beginning.total([shares[item.rank]]),
  );
  const begin = beginning.finish(skinOutputs(sent));
  const carriedCount = up.items.length;

  const ending = reading(up, false);
  bodies.forEach(({ forSkin }, population) => {
    for (const skinIndex of new Set(forSkin.map(({ target }) => target.index))) {
      ending.receive(skinIndex, up.slotOf({ kind: 'shares', population, reduction: 'sum', skinIndex }));
    }
  });
  const end = ending.finish(skinOutputs(stop ? [ending.builder.convert(ending.value(stop), 'truth')] : []));

  const recording = reading(observed, false);
  const recorded = (record?.values ?? []).map(({ value }) => recording.value(value));

  return {
    precision,
    columnCount,
    series: swarm.series ?? [],
    initialize: initializing.finish(),
    begin,
    end,
    record: recording.finish(skinOutputs(recorded)),
    stepSlots: slotsByPopulation(up, bodies.length),
    observeSlots: slotsByPopulation(observed, bodies.length),
    carriedCount,
    hasLookahead: hasLookahead([begin, end]),
  };
}

function withOutputs({ lowering, forSkin }: StepBody, wanted: readonly Upward[]): Kernel {
  const valueOf = (item: Upward): Value => {
    if (item.kind === 'shares')
      return lowering.total(forSkin.filter(({ target }) => target.index === item.skinIndex));
    return item.isForNextStep ? lowering.valueBeforeNextStep(item.operand) : lowering.value(item.operand);
  };
  return lowering.finish(wanted.map((item) => ({ value: valueOf(item), reduction: item.reduction })));
}

function compilePopulation(
  { count, variables, parameters, initial }: Population,
  body: StepBody,
  wanted: { up: readonly Upward[]; observed: readonly Upward[]; trace?: Trace },
): PopulationPlan {
  const { precision } = body.lowering.builder;
  const initializing = new Lowering(precision, { count });
  initializing.assign(initial);
  return {
    count,
    variableCount: variables.length,
    columnCount: variables.length + parameters.length,
    initialize: withOutputs({ lowering: initializing, forSkin: [] }, wanted.up),
    step: withOutputs(body, wanted.up),
    observe: withOutputs({ lowering: new Lowering(precision, { count }), forSkin: [] }, wanted.observed),
    trace: {
      replicas: wanted.trace?.replicas ?? [],
      columns: wanted.trace?.variables.map(({ index }) => index) ?? [],
    },
  };
}

export function compile(swarm: Swarm, precision: Precision): Plan {
  const exchange: Exchange = { down: new Slots(), up: new Slots(), observed: new Slots() };
  const bodies = swarm.populations.map((_, population) => lowerStep(swarm, population, precision, exchange));
  // A plain model has one precision, whether or not its outermost membrane has become a skin.
  const skin = compileSkin(swarm, swarm.plain ? precision : 'f64', bodies, exchange);
  const populations = swarm.populations.map((each, population) =>
    compilePopulation(each, bodies[population], {
      up: skin.stepSlots[population].map((slot) => exchange.up.items[slot]),
      observed: skin.observeSlots[population].map((slot) => exchange.observed.items[slot]),
      trace: swarm.record?.traces.find((trace) => trace.population === population),
    }),
  );
  return {
    agents: { precision, givenCount: exchange.down.items.length, populations },
    skin,
    exchange: { down: exchange.down.items, up: exchange.up.items },
  };
}
