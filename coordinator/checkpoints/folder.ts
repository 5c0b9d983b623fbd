// The folder of a run's checkpoints: which is the last good one, and which are kept.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { flagPlace, InputError, type Warn } from '../../src/base/errors.js';
import { describeFileError } from '../../src/base/files/errors.js';
import { FolderLock } from '../../src/base/files/lock.js';
import { prepareToWrite, writeWhole, writing } from '../../src/base/files/write.js';
import { shellWord } from '../../src/base/words.js';
import { decodeFrame } from '../../src/formats/frames.js';
import type { Recorded, RecordRow } from '../../src/formats/job.js';
import { chunksOf, DamageError, readBytes } from './bytes.js';
import { openCheckpoint, writeCheckpoint, type Append, type Checkpoint } from './file.js';
import { readFrames, readRecords } from './journal-contents.js';
import { EMPTY_JOURNAL, journalReaches } from './journal.js';
import type { Manifest } from './manifest.js';
import { CHECKPOINT_NAME as NAME, JOURNAL_NAMES } from './names.js';

/** What a run that was killed was writing. */
const PARTIAL_NAME = /^step-\d+\.checkpoint\.\d+\.partial$/;

interface Access {
  /** A folder that is only read needs none. */
  readonly withLock?: boolean;
}

const stepOf = (name: string): number => Number(NAME.exec(name)?.[1]);

function copyStart(from: string, to: string, bytes: number): Promise<void> {
  const copy = (write: (chunk: Uint8Array) => void): void => {
    for (const chunk of chunksOf(from, 0, bytes)) write(chunk);
  };
  return writeWhole(to, copy, { isDurable: true });
}

export class CheckpointFolder {
  readonly recordsPath: string;
  readonly framesPath: string;
  /** The step of the last checkpoint that is known to be good. */
  lastStep: number | undefined;
  /** That of a checkpoint which is used though its records are gone. */
  #stepWithoutRecords: number | undefined;

  private constructor(
    readonly path: string,
    private readonly warn: Warn,
    private readonly lock?: FolderLock,
  ) {
    this.recordsPath = join(path, JOURNAL_NAMES.records);
    this.framesPath = join(path, JOURNAL_NAMES.frames);
  }

  static async #take(path: string, warn: Warn, { withLock = true }: Access): Promise<CheckpointFolder> {
    const lock = withLock ? await FolderLock.take(path, 'checkpoints') : undefined;
    if (withLock && !lock) throw new InputError(`another run is using ${path} for its checkpoints`);
    return new CheckpointFolder(path, warn, lock);
  }

  /** For a new run, which must not take the place of an earlier one. */
  static async create(path: string, warn: Warn, access: Access = {}): Promise<CheckpointFolder> {
    const place = flagPlace('--checkpoint', path);
    prepareToWrite(join(path, JOURNAL_NAMES.records), place);
    const folder = await CheckpointFolder.#take(path, warn, access);
    if (folder.#names().length === 0) return folder;
    folder.close();
    const fix = `To go on with that run: vesicle resume ${shellWord(path)}. To start anew, remove the folder or name another.`;
    throw new InputError('the folder holds the checkpoints of an earlier run', place, fix);
  }

  /** Gives the checkpoint to go on from, too. */
  static async open(path: string, warn: Warn, access: Access = {}): Promise<[CheckpointFolder, Checkpoint]> {
    let folder: CheckpointFolder | undefined;
    try {
      if (!readdirSync(path).some((name) => NAME.test(name)))
        throw new InputError(`${path} holds no checkpoint`);
      folder = await CheckpointFolder.#take(path, warn, access);
      const checkpoint = folder.lastGood(true);
      if (checkpoint) return [folder, checkpoint];
      throw new InputError(`${path} holds no undamaged checkpoint`);
    } catch (error) {
      folder?.close();
      if (error instanceof InputError) throw error;
      const failed = (error as NodeJS.ErrnoException).path ?? path;
      throw new InputError(`cannot read ${failed}: ${describeFileError(error)}`);
    }
  }

  readonly confirmLock = (): void => this.lock?.confirm();

  /** Lets another run have the folder. */
  readonly close = (): void => this.lock?.release();

  /** The newest first. */
  #names(): string[] {
    return readdirSync(this.path)
      .filter((name) => NAME.test(name))
      .sort((a, b) => stepOf(b) - stepOf(a));
  }

  #undamaged(name: string): Checkpoint | undefined {
    const path = join(this.path, name);
    try {
      return openCheckpoint(path);
    } catch (error) {
      if (!(error instanceof DamageError) && (error as NodeJS.ErrnoException).code !== 'EIO') throw error;
      this.warn({ message: `${path} is damaged, and is passed over: ${describeFileError(error)}` });
      return undefined;
    }
  }

  /** Checks the newest, and if need be those before it. */
  lastGood(mayLackRecords = false): Checkpoint | undefined {
    const lacking: Checkpoint[] = [];
    let found: Checkpoint | undefined;
    for (const name of this.#names()) {
      const checkpoint = this.#undamaged(name);
      if (!checkpoint) continue;
      const { step, records } = checkpoint.manifest;
      if (step === this.#stepWithoutRecords || journalReaches(this.recordsPath, records)) {
        found = checkpoint;
        break;
      }
      this.warn({
        message: `the records of ${checkpoint.path} are damaged or missing in ${this.recordsPath}`,
      });
      lacking.push(checkpoint);
    }
    if (!found && mayLackRecords && lacking.length > 0) {
      [found] = lacking;
      this.#stepWithoutRecords = found.manifest.step;
    }
    this.lastStep = found?.manifest.step;
    if (!found) return undefined;
    const records = this.lastStep === this.#stepWithoutRecords ? EMPTY_JOURNAL : found.manifest.records;
    return { ...found, manifest: { ...found.manifest, records, frames: this.#framesOf(found) } };
  }

  /** They are only pictures, so a checkpoint is good without them. */
  #framesOf({ path, manifest: { frames } }: Checkpoint): Manifest['frames'] {
    if (!frames || journalReaches(this.framesPath, frames)) return frames;
    this.warn({
      message: `the frames of ${path} are damaged or missing in ${this.framesPath}, so the player will lack them`,
    });
    return undefined;
  }

  hasFirstRecord({ manifest }: Checkpoint): boolean {
    return (
      manifest.records.bytes > 0 &&
      readBytes(this.recordsPath, 0, Float64Array.BYTES_PER_ELEMENT).readDoubleLE() === 0
    );
  }

  /** The step at which the frames of a run from this checkpoint begin. */
  firstFrameOf({ manifest: { frames = EMPTY_JOURNAL, step } }: Checkpoint): number {
    const [first] = readFrames(this.framesPath, frames);
    return frames.bytes > 0 ? decodeFrame(first).step : step;
  }

  recordsOf({ manifest }: Checkpoint, recorded: Recorded): Iterable<RecordRow[]> {
    return readRecords(this.recordsPath, manifest.records, recorded);
  }

  /** Takes a copy of another folder's checkpoint, and gives it. */
  async adopt(from: CheckpointFolder, { path, manifest }: Checkpoint): Promise<Checkpoint> {
    const copy = join(this.path, basename(path));
    this.confirmLock();
    await copyStart(from.recordsPath, this.recordsPath, manifest.records.bytes);
    if (manifest.frames) await copyStart(from.framesPath, this.framesPath, manifest.frames.bytes);
    await copyStart(path, copy, statSync(path).size);
    this.lastStep = manifest.step;
    this.#stepWithoutRecords = from.#stepWithoutRecords;
    return { path: copy, manifest };
  }

  /** Only once the new one is safe do all others go, but for the good one before it. */
  async add(step: number, fill: (append: Append) => Promise<Manifest>): Promise<void> {
    this.#remove((name) => PARTIAL_NAME.test(name));
    await writeCheckpoint(join(this.path, `step-${step}.checkpoint`), fill, this.confirmLock);
    const kept = [step, this.lastStep];
    this.lastStep = step;
    this.#remove((name) => NAME.test(name) && !kept.includes(stepOf(name)));
  }

  #remove(isUnwanted: (name: string) => boolean): void {
    this.confirmLock();
    writing(this.path, () => {
      for (const name of readdirSync(this.path).filter(isUnwanted)) rmSync(join(this.path, name));
    });
  }
}
