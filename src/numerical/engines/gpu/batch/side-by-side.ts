// Runs the small runs of a batch side by side on a GPU, skins and all, in waves of as many as fit.
import { concatenated, counting } from '../../../../base/collections.js';
import { CapacityError } from '../../../../base/errors.js';
import { checkHostMemory } from '../../../../base/host/host.js';
import { withoutOpen } from '../../../../base/open-runs.js';
import { sum } from '../../../../base/sum.js';
import type { PhaseTimer } from '../../../../base/timing/phases.js';
import type { Device, DeviceBuffer } from '../../../../devices/gpu/device.js';
import { largestChunkBytes } from '../../../../devices/gpu/limits.js';
import { LEAST_BUFFER_BYTES } from '../../../../devices/gpu/upload.js';
import { FLOAT_ARRAYS } from '../../../../kernel/precision.js';
import { HostBreeder, type GeneticBreeder, type Genetics } from '../../../../search/genetics.js';
import { GpuBreeder } from '../../../../search/gpu-breeder.js';
import { RUN_ENDINGS, type BatchPlan, type Chunk, type Ended } from '../../../batch/messages.js';
import { joinedEnds, MOMENT_MS, type Runner } from '../../../batch/runner.js';
import { checkSoftwareLoops } from '../../../neighbours/backend.js';
import type { PartitionSetup } from '../../engine.js';
import { loadOnDevice, numericsOf } from '../batches.js';
import { Layout, MOST_ROWS, RunShape } from './layout.js';
import { loadProgram, type Program } from './program.js';
import { Wave, type Inputs } from './wave.js';

/** Rows in a wave. So many keep any GPU busy, and a software driver is busy with far fewer. */
const WAVE_ROWS = { hardware: 2 ** 21, software: 2 ** 15 };

const STEPS_IN_A_TRIP = { first: 2, most: 256 };

/** Runs that outgrow their rows begin again, with so many times the room. */
const GROWTH = 4;

class SideBySide implements Runner {
  readonly device: string;
  readonly width: number;
  #breeder: GeneticBreeder | undefined;
  #inputs: Inputs | undefined;
  readonly #uploaded = new Map<'settings' | 'data', DeviceBuffer>();
  #wave: Wave | undefined;
  /** The numbers of the last chunk's runs, which each generation of a search has again. */
  #all = counting(0, 0);
  /** The runs that are still to begin, by the room that they are to have. */
  #waiting: { runs: Uint32Array; growth: number }[] = [];
  #stepsInTrip = STEPS_IN_A_TRIP.first;
  /** Less, once the device has refused that many. */
  #mostRoom = Infinity;

  constructor(
    private readonly gpu: Device,
    private readonly setup: PartitionSetup,
    private readonly shape: RunShape,
    private readonly program: Program,
    private readonly timer: PhaseTimer,
  ) {
    this.device = gpu.description;
    this.width = this.#roomAt(1);
  }

  #roomAt(growth: number): number {
    const [{ gpu, shape }, { bytes, rowBytes, capacities }] = [this, new Layout(this.shape, growth, 1)];
    const limits = [
      (gpu.isSoftware ? WAVE_ROWS.software : WAVE_ROWS.hardware) / Math.max(8, sum(capacities)),
      largestChunkBytes(gpu) /
        Math.max(...Object.values(bytes), ...rowBytes, 16 * shape.plan.skin.record.outputs.length),
      shape.views.length > 0 ? gpu.maxWorkgroupsInRow : Infinity,
    ];
    return Math.max(1, Math.floor(Math.min(this.#mostRoom, ...limits)));
  }

  async openBreeder(genetics: Genetics): Promise<GeneticBreeder> {
    const numerics = numericsOf(this.gpu, this.shape.plan.skin.precision);
    const onHost = (error?: unknown): GeneticBreeder => {
      if (error instanceof Error && !(error instanceof CapacityError)) throw error;
      return new HostBreeder(genetics);
    };
    const isAlike = numerics.precision === 'f64' || !genetics.genes.some(({ isRange }) => isRange);
    return (this.#breeder = isAlike
      ? await GpuBreeder.open(this.gpu, genetics, numerics, this.timer).catch(onHost)
      : onHost());
  }

  async #upload(
    name: 'settings' | 'data',
    values: Float64Array = new Float64Array(0),
  ): Promise<DeviceBuffer> {
    const reals = new FLOAT_ARRAYS[this.shape.plan.skin.precision](values);
    let buffer = this.#uploaded.get(name);
    if (!buffer || buffer.size < reals.byteLength) {
      if (buffer) this.gpu.free(buffer);
      this.#uploaded.delete(name);
      this.#uploaded.set(
        name,
        (buffer = await this.gpu.allocate(Math.max(LEAST_BUFFER_BYTES, reals.byteLength))),
      );
    }
    if (reals.length > 0) await this.gpu.write(buffer, 0, reals);
    return buffer;
  }

  async take(chunk: Chunk): Promise<void> {
    const [{ settings, firstCandidate, settingCount, keys, seedCount }, breeder] = [chunk, this.#breeder];
    const data = await this.#upload(
      'data',
      concatenated(Float64Array, [...this.shape.plan.series.map(({ values }) => values), keys]),
    );
    const own =
      !settings && breeder instanceof GpuBreeder
        ? { settings: breeder.settings, firstSetting: firstCandidate }
        : {
            settings: await this.#upload(
              'settings',
              settings ?? (await breeder?.valuesOf(firstCandidate, settingCount)),
            ),
            firstSetting: 0,
          };
    // A wave that has failed is given up.
    if (this.#wave) this.#wave.openCount = 0;
    this.#inputs = { ...own, data, seedCount };
    if (this.#all.length !== settingCount * seedCount) this.#all = counting(0, settingCount * seedCount);
    this.#waiting = [{ runs: chunk.runs ?? this.#all, growth: 1 }];
  }

  async #waveFor(count: number, growth: number): Promise<Wave> {
    for (;;) {
      const layout = new Layout(this.shape, growth, Math.min(count, this.#roomAt(growth)));
      if (this.#wave?.layout.growth === growth && this.#wave.layout.room >= layout.room) return this.#wave;
      this.#wave?.free();
      this.#wave = undefined;
      await this.gpu.idle();
      try {
        if (this.gpu.isSoftware)
          checkHostMemory(this.setup, sum([...Object.values(layout.bytes), ...layout.rowBytes]));
        return (this.#wave = await Wave.allocate(this.gpu, this.shape, this.program, layout));
      } catch (error) {
        if (!(error instanceof CapacityError) || layout.room === 1) throw error;
        this.#mostRoom = Math.floor(layout.room / 2);
      }
    }
  }

  /** The one that is under way, or else the next. */
  async #currentWave(): Promise<Wave | undefined> {
    if (this.#wave?.openCount) return this.#wave;
    const next = this.#waiting.shift();
    if (!next || !this.#inputs) return undefined;
    const wave = await this.#waveFor(next.runs.length, next.growth);
    const { room } = wave.layout;
    if (next.runs.length > room) this.#waiting.unshift({ ...next, runs: next.runs.subarray(room) });
    await wave.begin(next.runs.subarray(0, room), this.#inputs);
    return wave;
  }

  /** Gives the others, and those for which there is no more room. */
  #retryOutgrown(ended: Ended, { growth, capacities }: Layout): Ended {
    const canGrow = this.shape.plan.agents.populations.some(
      ({ roaming }, rank) => roaming?.life?.divides && capacities[rank] < MOST_ROWS.grown,
    );
    if (!canGrow || !ended.endings.includes(RUN_ENDINGS.outgrown)) return ended;
    const outgrown = ended.runs.filter((_, rank) => ended.endings[rank] === RUN_ENDINGS.outgrown);
    const last = this.#waiting.at(-1)?.growth === GROWTH * growth ? this.#waiting.pop() : undefined;
    this.#waiting.push({
      runs: concatenated(Uint32Array, [last?.runs ?? [], outgrown]).sort(),
      growth: GROWTH * growth,
    });
    return withoutOpen(ended);
  }

  async advance(): Promise<Ended> {
    const [all, startMs] = [new Array<Ended>(), performance.now()];
    for (let wave; performance.now() - startMs < MOMENT_MS && (wave = await this.#currentWave());) {
      const tripMs = performance.now();
      all.push(this.#retryOutgrown(await wave.advance(this.#stepsInTrip, this.timer), wave.layout));
      const factor = Math.min(4, MOMENT_MS / 2 / (performance.now() - tripMs));
      this.#stepsInTrip = Math.max(1, Math.min(STEPS_IN_A_TRIP.most, Math.floor(factor * this.#stepsInTrip)));
    }
    return joinedEnds(all);
  }

  close(): void {
    this.gpu.close();
  }
}

/** Gives nothing for a plan whose runs are too large to share a GPU. */
export async function openSideBySide(
  plan: BatchPlan,
  setup: PartitionSetup,
  timer: PhaseTimer,
): Promise<Runner | undefined> {
  const shape = new RunShape(plan);
  if (!shape.fits) return undefined;
  return loadOnDevice(setup, 0, undefined, async (gpu) => {
    if (gpu.isSoftware) checkSoftwareLoops(plan.agents);
    return new SideBySide(gpu, setup, shape, await loadProgram(gpu, shape), timer);
  });
}
