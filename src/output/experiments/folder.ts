// The folder of an experiment's `--out`.
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { flagPlace, InputError } from '../../base/errors.js';
import { destinationOf, isDevice, type Destination } from '../../base/files/destination.js';
import { FolderLock } from '../../base/files/lock.js';
import { prepareToWrite, writeWhole, writing } from '../../base/files/write.js';
import { holdsData } from '../earlier-results.js';
import { SEARCH_NAMES, SWEEP_NAMES } from '../file-names.js';

/** It holds a hash, by which `resume` knows its own results. */
const MARK_NAME = '.experiment';

const PIECE_LENGTH = 2 ** 16;

export class ExperimentFolder {
  readonly paths: readonly string[];
  /** As they were before, so that the new ones keep their links and modes. */
  readonly #destinations: ReadonlyMap<string, Destination>;
  #lock: FolderLock | undefined;

  constructor(
    private readonly path: string,
    names: readonly string[],
    private readonly identity: string,
  ) {
    this.paths = names.map((name) => join(path, name));
    for (const each of this.paths) prepareToWrite(each, flagPlace('--out', path));
    this.#destinations = new Map(this.paths.map((each) => [each, destinationOf(each)]));
  }

  /** Locks the folder until it is closed, and makes sure that no one's results will be lost. */
  async take(overwrite: boolean, isResumed: boolean): Promise<void> {
    const [place, mark] = [flagPlace('--out', this.path), join(this.path, MARK_NAME)];
    this.#lock = await FolderLock.take(this.path, 'out');
    if (!this.#lock) throw new InputError('another run is writing to this folder', place);
    const isOwn = isResumed && holdsData(mark) && readFileSync(mark, 'utf8') === this.identity;
    if (!overwrite && !isOwn && this.paths.some(holdsData))
      throw new InputError(
        'the folder holds the results of another run',
        place,
        'Name another folder, or pass --overwrite to replace them.',
      );
  }

  /** Replaces earlier results, so it waits until the experiment is sure to start. */
  begin(overwrite: boolean): void {
    const mark = join(this.path, MARK_NAME);
    this.#lock?.confirm();
    for (const old of this.#destinations.values())
      if (!isDevice(old)) writing(old.path, () => rmSync(old.target, { force: true }));
    // Those of the other command would look like this one's.
    const others = [SWEEP_NAMES, SEARCH_NAMES]
      .flatMap((names) => Object.values(names))
      .map((name) => join(this.path, name))
      .filter((path) => !this.paths.includes(path));
    for (const path of overwrite && holdsData(mark) ? others : [])
      writing(path, () => rmSync(path, { force: true }));
    writing(mark, () => writeFileSync(mark, this.identity));
  }

  /** `flag` "w" begins the file anew. */
  append(name: string, lines: Iterable<string>, flag: 'a' | 'w' = 'a'): void {
    const path = join(this.path, name);
    this.#lock?.confirm();
    for (const piece of piecesOf(lines))
      writing(path, () => (appendFileSync(path, piece, { flag }), (flag = 'a')));
  }

  write(name: string, lines: Iterable<string>): Promise<void> {
    const [path, fill] = [
      join(this.path, name),
      (write: (piece: string) => void): void => {
        for (const piece of piecesOf(lines)) write(piece);
      },
    ];
    return writeWhole(this.#destinations.get(path) ?? path, fill, { beforeReplacing: this.#lock?.confirm });
  }

  close(): void {
    this.#lock?.release();
  }
}

/** Millions of lines are neither one text nor a write each. */
export function* piecesOf(lines: Iterable<string>): Generator<string> {
  let piece = '';
  for (const line of lines) {
    if ((piece += line).length < PIECE_LENGTH) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}
