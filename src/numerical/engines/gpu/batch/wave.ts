// The runs that are on a GPU at one time. They begin together and take each step together, and each ends by itself.
import { CapacityError } from '../../../../base/errors.js';
import type { PhaseTimer } from '../../../../base/timing/phases.js';
import type { Device, DeviceBuffer, DeviceKernel, Dispatch } from '../../../../devices/gpu/device.js';
import { LEAST_BUFFER_BYTES } from '../../../../devices/gpu/upload.js';
import { FLOAT_ARRAYS, realBytesOf } from '../../../../kernel/precision.js';
import type { Ended } from '../../../batch/messages.js';
import { ROW_THREADS, WORD_BYTES } from '../view-layout.js';
import type { Layout, RunShape, SharedBuffer } from './layout.js';
import type { Program } from './program.js';

/** As shaders/batch has them. */
const STATUS = { going: 0, ended: 1 };
const SKIN_THREADS = 64;
const STILL_GOING = 0xffffffff;

/** What the runs of a chunk read. */
export interface Inputs {
  readonly settings: DeviceBuffer;
  readonly firstSetting: number;
  /** The series and the keys. */
  readonly data: DeviceBuffer;
  readonly seedCount: number;
}

export class Wave {
  /** How many have not been given back yet. */
  openCount = 0;
  #runs: Uint32Array = new Uint32Array(0);
  #inputs: Inputs | undefined;
  #isListed = false;
  /** The next step to take. */
  #now = 0;

  private constructor(
    private readonly device: Device,
    private readonly shape: RunShape,
    private readonly program: Program,
    readonly layout: Layout,
    private readonly buffers: Readonly<Record<SharedBuffer, DeviceBuffer>>,
    /** By population. */
    private readonly rows: readonly DeviceBuffer[],
  ) {}

  static async allocate(device: Device, shape: RunShape, program: Program, layout: Layout): Promise<Wave> {
    const [names, all] = [Object.keys(layout.bytes), new Array<DeviceBuffer>()];
    try {
      for (const bytes of [...Object.values(layout.bytes), ...layout.rowBytes])
        all.push(await device.allocate(Math.max(LEAST_BUFFER_BYTES, bytes)));
    } catch (error) {
      for (const buffer of all) device.free(buffer);
      throw error;
    }
    const buffers = Object.fromEntries(names.map((name, rank) => [name, all[rank]])) as Record<
      SharedBuffer,
      DeviceBuffer
    >;
    return new Wave(device, shape, program, layout, buffers, all.slice(names.length));
  }

  free(): void {
    for (const buffer of [...Object.values(this.buffers), ...this.rows]) this.device.free(buffer);
  }

  /** The numbers of the runs ascend. */
  async begin(runs: Uint32Array, inputs: Inputs): Promise<void> {
    const { room, runWords } = this.layout;
    [this.#runs, this.#inputs, this.#now, this.openCount] = [runs, inputs, 0, runs.length];
    this.#isListed = runs[runs.length - 1] - runs[0] >= runs.length;
    if (this.#isListed)
      await this.device.write(this.buffers.index, room * runWords * WORD_BYTES, runs.slice());
  }

  #onSkins(entry: keyof Program['skins'], status = STATUS.going, hasLooked = false): Dispatch {
    const [{ room, runWords, capacities, outputs, records }, { length }] = [this.layout, this.#runs];
    const { seedCount = 1, firstSetting = 0, ...inputs } = this.#inputs ?? {};
    return {
      kernel: this.program.skins[entry],
      buffers: { ...this.buffers, ...inputs },
      launch: [
        ...[
          length,
          runWords,
          room,
          this.#now,
          status,
          Number(hasLooked),
          seedCount,
          firstSetting,
          this.#runs[0],
          Number(this.#isListed),
          0,
        ],
        ...capacities.flatMap((capacity, population) => [capacity, outputs[population]]),
        ...records,
      ],
      workgroups: Math.ceil(length / SKIN_THREADS),
    };
  }

  #sizesOf(population: number): number[] {
    const { room, runWords, capacities } = this.layout;
    return [this.#runs.length, runWords, capacities[population], room * capacities[population]];
  }

  /** For each population that has such a kernel. */
  #onRows(name: 'initialize' | 'publish' | 'step' | 'settle' | 'observe', status = STATUS.going): Dispatch[] {
    const [{ down, planes, ...buffers }, { links, link_values }] = [this.buffers, this.program];
    return this.program.populations.flatMap(({ kernels, firstRows, frame }, population) => {
      const [kernel, sizes, { step }] = [
        kernels.get(name),
        this.#sizesOf(population),
        this.shape.plan.agents.populations[population],
      ];
      if (!kernel) return [];
      const outputs =
        this.layout.outputs[population] + (name === 'observe' ? step.outputs.length * sizes[3] : 0);
      return {
        kernel,
        buffers: {
          ...{ ...buffers, links, link_values, given: down, before: planes, before_in_quads: planes },
          ...{ rows: this.rows[population], first_rows: firstRows },
        },
        launch: [...sizes, this.#now, status, outputs, 0, ...(name === 'step' ? frame : [])],
        workgroups: Math.ceil((sizes[0] * sizes[2]) / ROW_THREADS),
      };
    });
  }

  #onCrowd(kernel: DeviceKernel | undefined, population: number): Dispatch[] {
    const [buffers, launch] = [
      { ...this.buffers, rows: this.rows[population] },
      [...this.#sizesOf(population), this.shape.scratch],
    ];
    return kernel ? [{ kernel, buffers, launch, workgroups: this.#runs.length }] : [];
  }

  #observe(status: number): Dispatch[] {
    const { skin, exchange } = this.shape.plan;
    const looks = !skin.lateSlots
      ? []
      : exchange.down.some(({ kind }) => kind === 'total')
        ? [false, true]
        : [false];
    const observe = this.#onRows('observe', status);
    return looks.length > 0
      ? looks.flatMap((hasLooked) => [this.#onSkins('look', status, hasLooked), ...observe])
      : observe;
  }

  #step(): Dispatch[] {
    const { sorts, populations } = this.program;
    const onReplicas =
      this.#now === 0
        ? [this.#onSkins('start'), ...this.#onRows('initialize')]
        : [
            ...this.#onRows('publish'),
            ...sorts.flatMap(({ kernel, population }) => this.#onCrowd(kernel, population)),
            ...this.#onRows('step'),
            ...populations.flatMap(({ kernels }, population) =>
              this.#onCrowd(kernels.get('bear'), population),
            ),
            ...this.#onRows('settle'),
          ];
    return [
      ...onReplicas,
      ...(this.shape.plan.skin.lateSlots?.length ? this.#observe(STATUS.going) : []),
      this.#onSkins('advance'),
    ];
  }

  /** Takes up to so many steps in one trip to the device, and gives the runs that have ended in them. */
  async advance(steps: number, timer: PhaseTimer): Promise<Ended> {
    const [{ skin, steps: last }, { room }, dispatches] = [
      this.shape.plan,
      this.layout,
      new Array<Dispatch>(),
    ];
    for (const end = Math.min(this.#now + steps, last + 1); this.#now < end; this.#now++)
      dispatches.push(...this.#step());
    dispatches.push(...this.#observe(STATUS.ended), this.#onSkins('record'));
    const width = skin.record.outputs.length;
    const resultBytes = room * (2 * WORD_BYTES + width * realBytesOf(skin.precision)) + WORD_BYTES;
    const results = await this.device.run({ dispatches, resultBytes }, timer);
    const [words, values] = [
      new Uint32Array(results, 0, resultBytes / WORD_BYTES),
      new FLOAT_ARRAYS[skin.precision](results, 2 * room * WORD_BYTES, room * width),
    ];
    if (words.at(-1)) throw new CapacityError('its driver cuts long loops short');

    const [runs, { length }] = [this.#runs, this.#runs];
    if (!words.subarray(0, length).includes(STILL_GOING)) {
      this.openCount = 0;
      return {
        runs,
        endings: words.slice(0, length),
        steps: words.slice(room, room + length),
        values: new Float64Array(values.subarray(0, length * width)),
      };
    }
    let count = 0;
    for (let run = 0; run < length; run++) if (words[run] !== STILL_GOING) count++;
    const ended = {
      runs: new Uint32Array(count),
      steps: new Uint32Array(count),
      endings: new Uint32Array(count),
      values: new Float64Array(count * width),
    };
    for (let run = 0, rank = 0; run < length; run++) {
      if (words[run] === STILL_GOING) continue;
      ended.runs[rank] = runs[run];
      ended.endings[rank] = words[run];
      ended.steps[rank] = words[room + run];
      for (let value = 0; value < width; value++)
        ended.values[rank * width + value] = values[run * width + value];
      rank++;
    }
    this.openCount -= count;
    return ended;
  }
}
