// The frames that a run keeps. They are evenly spaced, and thin out as it goes on, so that their size is bounded.
import { decodeFrame, encodeFrame, type Frame, type SceneLayer } from '../src/formats/frames.js';

/** What a family knows of drawing its state. */
export interface Camera<State> {
  readonly scene: readonly SceneLayer[];
  /** The run may end long before its last step. */
  readonly mayStop: boolean;
  /** It keeps to the sample of the frame `before`, where it can. */
  capture(state: State, before?: Frame): Promise<Frame>;
}

export interface Still {
  readonly step: number;
  readonly bytes: Uint8Array;
}

/** What a page needs of a film. */
export interface Footage {
  readonly scene: readonly SceneLayer[];
  /** In order of step. */
  readonly stills: readonly Still[];
}

const stillOf = (frame: Frame): Still => ({ step: frame.step, bytes: encodeFrame(frame) });

const MOST = { frames: 512, bytes: 12_500_000 };
/** A run that is cut short still has so many. */
const LEAST_FRAMES = 10;

const powerOfTwoFrom = (least: number): number => 2 ** (32 - Math.clz32(Math.max(1, Math.ceil(least)) - 1));

export class Film<State> implements Footage {
  readonly scene: Footage['scene'];
  stills: readonly Still[] = [];
  #last: Frame | undefined;
  #largestBytes = 1;

  /** `steps` is the most that the run will take. */
  constructor(
    private readonly camera: Camera<State>,
    private readonly steps: number,
  ) {
    this.scene = camera.scene;
  }

  /** Each spacing is a multiple of those before it. Frames that the end of the run would drop are mostly not taken. */
  #spacingAt(step: number): number {
    const most = Math.min(MOST.frames, MOST.bytes / this.#largestBytes);
    const ahead = this.camera.mayStop ? 0 : Math.min(this.steps / most, step / LEAST_FRAMES / 2);
    return powerOfTwoFrom(Math.max(step / most, ahead));
  }

  isDue(done: number): boolean {
    return done % this.#spacingAt(done) === 0;
  }

  nextAfter(done: number): number {
    let next = done + 1;
    while (!this.isDue(next)) next += this.#spacingAt(next) - (next % this.#spacingAt(next));
    return next;
  }

  #keep(still: Still): void {
    this.#largestBytes = Math.max(this.#largestBytes, still.bytes.length);
    const spacing = this.#spacingAt(still.step);
    this.stills = [...this.stills.filter(({ step }) => step % spacing === 0), still];
  }

  /** Begins again with these: all that were taken up to some step. */
  rewind(taken: Iterable<Uint8Array>): void {
    [this.stills, this.#last, this.#largestBytes] = [[], undefined, 1];
    for (const bytes of taken) this.#keep({ step: (this.#last = decodeFrame(bytes)).step, bytes });
  }

  /** A frame that is not kept, and that changes none that is. */
  async glimpse(state: State): Promise<Still> {
    return stillOf(await this.camera.capture(state, this.#last));
  }

  async take(state: State): Promise<Still> {
    const still = stillOf((this.#last = await this.camera.capture(state, this.#last)));
    this.#keep(still);
    return still;
  }
}
