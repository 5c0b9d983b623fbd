// Takes one layer's part of a frame: a grid as a raster, and other replicas as a sample.
import { countBelow } from '../../../src/base/ascending.js';
import {
  AXES,
  type Channel,
  type ChannelName,
  type LayerFrame,
  type SceneLayer,
} from '../../../src/formats/frames.js';
import type { Precision } from '../../../src/kernel/precision.js';
import { mix } from '../../../src/math/mix.js';
import { constantValue, number } from '../../../src/numerical/model/expression.js';
import type { Extent, Grid } from '../../../src/numerical/model/neighbourhoods.js';
import { fullName, idCountOf, type Layer, type Swarm } from '../../../src/numerical/model/swarm.js';
import { isFixedIn } from '../../../src/numerical/model/view.js';
import { idsSpreadOver, type Sample } from '../sampler.js';
import type { SwarmState } from '../state.js';
import { headingChannel, positionChannel, valueChannel } from './channels.js';
import { Formulas } from './formulas.js';
import { projected, rasterOf, type Raster } from './raster.js';

export interface LayerCamera {
  readonly scene: SceneLayer;
  /** What a frame would take to show all. */
  readonly wantedBytes: number;
  /** `bytes` is the same in every call. */
  capture(state: SwarmState, bytes: number, before?: LayerFrame): Promise<LayerFrame>;
}

const MOST_PATHS = 16;

/** A sample of a population that grows or shrinks is drawn anew only outside these shares of its room, and then fills the third. */
const FULLNESS = { least: 0.3, most: 1, anew: 0.7 };

const axisOf = (name: string, extent?: Extent): SceneLayer['axes'][number] => ({
  name,
  bounds: extent && extent.size < Infinity ? [extent.origin, extent.origin + extent.size] : undefined,
  wraps: extent?.wraps,
});

export function gridCamera(
  swarm: Swarm,
  { population, colour, range }: Layer,
  grid: Grid,
  precision: Precision,
): LayerCamera {
  const { name, count, variables } = swarm.populations[population];
  const formulas = new Formulas([colour?.value ?? number(0)], precision);
  const isStill = !colour || isFixedIn(swarm, population, colour.value);
  let raster: Raster | undefined;
  let last: LayerFrame | undefined;
  return {
    scene: {
      population: name,
      sites: grid.axes.map(({ sites }) => sites),
      axes: grid.axes.map((axis, rank) =>
        axisOf(grid.position ? fullName(variables[grid.position[rank]]) : AXES[rank], axis),
      ),
      colour: colour?.name,
      range,
    },
    wantedBytes: count / (grid.axes.at(2)?.sites ?? 1),
    async capture({ partitions, done }, bytes) {
      if (isStill && last) return last;
      raster ??= rasterOf(grid.axes, bytes);
      const [values] = await formulas.valuesOf(
        await partitions.sampler.ofIds(population, raster.ids, formulas.columns),
        done,
      );
      const channels = { colour: valueChannel(projected(values, raster), range) };
      return (last = { count, shown: raster.pixelCount, raster: raster.sides, channels, traced: [] });
    },
  };
}

export class DotCamera implements LayerCamera {
  readonly scene: SceneLayer;
  readonly wantedBytes: number;
  readonly #names: readonly ChannelName[];
  readonly #formulas: Formulas;
  readonly #dotBytes: number;
  /** Those that have a path, and so are in every sample. */
  readonly #traced: Uint32Array;
  #ids: Uint32Array | undefined;

  constructor(
    swarm: Swarm,
    private readonly layer: Layer,
    precision: Precision,
  ) {
    const { population, at, colour, heading, size, range } = layer;
    const own = swarm.populations[population];
    const traced = swarm.record?.traces.find((trace) => trace.population === population)?.replicas ?? [];
    const others = Object.entries({ colour, heading, size }).flatMap(([name, shown]) =>
      shown ? { ...shown, name: name as ChannelName } : [],
    );
    const isInSpace = at.every(
      ({ value }, axis) => value.kind === 'variable' && value.index === own.motion?.position[axis],
    );
    this.#names = [...AXES.slice(0, at.length), ...others.map(({ name }) => name)];
    this.#formulas = new Formulas(
      [...at, ...others].map(({ value }) => value),
      precision,
    );
    this.#dotBytes =
      2 * Math.max(2, at.length) + others.filter(({ value }) => constantValue(value) === undefined).length;
    this.#traced = Uint32Array.from(traced.slice(0, MOST_PATHS));
    this.wantedBytes = idCountOf(own) * this.#dotBytes;
    this.scene = {
      population: own.name,
      axes: at.map(({ name }, axis) => axisOf(name, isInSpace ? own.motion?.axes[axis] : undefined)),
      ...{ colour: colour?.name, heading: heading?.name, size: size?.name, range },
      hasPaths: traced.length > 0,
      pathsLeftOut: traced.length - this.#traced.length,
    };
  }

  async #sample(
    { plan, partitions }: SwarmState,
    most: number,
    before?: number,
  ): Promise<Sample & { share?: number }> {
    const [{ population }, { sampler }, { columns }] = [this.layer, partitions, this.#formulas];
    const [count, { roaming }] = [partitions.countOf(population), plan.agents.populations[population]];
    if (!roaming) {
      this.#ids ??= Uint32Array.from(new Set([...idsSpreadOver(count, most), ...this.#traced])).sort();
      return sampler.ofIds(population, this.#ids, columns);
    }
    const fullness = (count * (before ?? NaN)) / most;
    const share =
      count <= most
        ? 1
        : !roaming.life
          ? most / count
          : before && fullness >= FULLNESS.least && fullness <= FULLNESS.most
            ? before
            : (FULLNESS.anew * most) / count;
    return { ...(await sampler.ofShare(population, share, this.#traced, columns)), share };
  }

  #channelOf(name: ChannelName, values: Float64Array, rank: number): Channel {
    if (name === 'heading') return headingChannel(values);
    if (name === 'colour' || name === 'size')
      return valueChannel(values, name === 'colour' ? this.layer.range : undefined);
    return positionChannel(values, this.scene.axes[rank].bounds);
  }

  async capture(state: SwarmState, bytes: number, before?: LayerFrame): Promise<LayerFrame> {
    const sample = await this.#sample(state, Math.floor(bytes / this.#dotBytes), before?.share);
    const [{ ids, share }, values, { length: axisCount }] = [
      sample,
      await this.#formulas.valuesOf(sample, state.done),
      this.layer.at,
    ];
    const channels = Object.fromEntries(
      this.#names.map((name, rank) => [name, this.#channelOf(name, values[rank], rank)]),
    );
    // On a line they would hide each other.
    if (axisCount === 1)
      channels.y = positionChannel(Float64Array.from(ids, (id) => 0.1 + (0.8 * mix(~id)) / 2 ** 32));
    const traced = [...this.#traced].flatMap((id) => {
      const rank = countBelow(ids, id);
      const at = values.slice(0, axisCount).map((axis) => axis[rank]);
      return ids[rank] === id && at.every(Number.isFinite) ? { id, at } : [];
    });
    return {
      count: state.partitions.countOf(this.layer.population),
      shown: ids.length,
      share,
      channels,
      traced,
    };
  }
}
