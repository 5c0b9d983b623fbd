// `--out`: the records as the run goes, and run.json and report.html at its end.
import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { flagPlace, InputError } from '../base/errors.js';
import { destinationOf, isDevice, ownStreamOf, type Destination } from '../base/files/destination.js';
import { FolderLock } from '../base/files/lock.js';
import { prepareToWrite, writeWhole, writing } from '../base/files/write.js';
import type { Job, RecordRow } from '../formats/job.js';
import type { Precision } from '../kernel/precision.js';
import { csvHeader, csvLine } from './csv.js';
import { holdsData, objectionToResuming, UNFINISHED_NAME, type ResumedRun } from './earlier-results.js';
import { REPORT_NAME, RESULT_NAME } from './file-names.js';
import { formatJson, resultObject } from './json.js';
import type { Outcome } from './outcome.js';
import { recordTablesOf, type RecordTable } from './record-table.js';
import { identityOf, repeatOf } from './repeat.js';

/** After a failed write it takes no more rows, so that it has no gap. */
class GrowingFile {
  failure: Error | undefined;
  #descriptor: number | undefined;

  constructor(
    readonly path: string,
    private readonly table: RecordTable,
  ) {}

  #write(text: string): void {
    if (this.failure || !text) return;
    try {
      writing(this.path, () => writeFileSync((this.#descriptor ??= openSync(this.path, 'w')), text));
    } catch (error) {
      this.failure = error as Error;
    }
  }

  begin(): void {
    this.close();
    this.failure = undefined;
    this.#write(csvHeader(this.table.header));
  }

  append(rows: readonly RecordRow[]): void {
    this.#write(rows.flatMap(this.table.rowsOf).map(csvLine).join(''));
  }

  /** A network's file system may tell of a full disk only now. */
  close(): void {
    const descriptor = this.#descriptor;
    this.#descriptor = undefined;
    try {
      if (descriptor !== undefined) writing(this.path, () => closeSync(descriptor));
    } catch (error) {
      this.failure ??= error as Error;
    }
  }
}

export class RunFolder {
  readonly paths: readonly string[];
  readonly #files: readonly GrowingFile[];
  /** As they were before this run, so that the new ones keep their links and modes. */
  readonly #result: Destination;
  readonly #report: Destination;
  #lock: FolderLock | undefined;
  #loss: Error | undefined;

  constructor(
    private readonly path: string,
    private readonly job: Job,
    private readonly precision: Precision,
  ) {
    const wholes = [RESULT_NAME, REPORT_NAME].map((name) => join(path, name));
    this.#files = recordTablesOf(job.recorded).map((table) => new GrowingFile(join(path, table.name), table));
    this.paths = [...wholes, ...this.#files.map((file) => file.path)];
    for (const each of this.paths) prepareToWrite(each, flagPlace('--out', path));
    [this.#result, this.#report] = wholes.map(destinationOf);
  }

  async #objection(resumed?: ResumedRun): Promise<string | undefined> {
    const held = this.paths.filter(holdsData);
    // A page alone is not what a run of ours leaves.
    if (resumed && held.join() !== this.#report.path)
      return objectionToResuming(this.path, this.job, resumed);
    return held.length > 0 ? 'the folder holds the results of another run' : undefined;
  }

  /** Locks the folder until it is closed, and makes sure that no one's results will be lost. */
  async take(overwrite: boolean, resumed?: ResumedRun): Promise<void> {
    const place = flagPlace('--out', this.path);
    this.#lock = await FolderLock.take(this.path, 'out');
    if (!this.#lock) throw new InputError('another run is writing to this folder', place);
    const objection = overwrite ? undefined : await this.#objection(resumed);
    if (objection)
      throw new InputError(objection, place, 'Name another folder, or pass --overwrite to replace them.');
  }

  /** Why rows are missing from its files, if they are. */
  get failures(): Error[] {
    return [this.#loss, ...this.#files.map(({ failure }) => failure)].flatMap((failure) => failure ?? []);
  }

  #isOurs(): boolean {
    try {
      this.#lock?.confirm();
    } catch (error) {
      this.#loss = error as Error;
    }
    return !this.#loss;
  }

  /** Replaces an earlier run in the folder, so it waits until this one is sure to start. */
  begin(): void {
    if (!this.#isOurs()) return;
    for (const old of [this.#result, this.#report])
      if (!isDevice(old) && !ownStreamOf(old)) writing(old.path, () => rmSync(old.target, { force: true }));
    for (const file of this.#files) file.begin();
    try {
      writeFileSync(join(this.path, UNFINISHED_NAME), identityOf(this.job, this.precision));
    } catch {
      // The record files report a full disk, and their rows still identify the run.
    }
  }

  append(rows: readonly RecordRow[]): void {
    if (!this.#isOurs()) return;
    for (const file of this.#files) file.append(rows);
  }

  endRecords(): void {
    for (const file of this.#files) file.close();
  }

  async #write(destination: Destination, text: string): Promise<void> {
    this.#lock?.confirm();
    await writeWhole(destination, (write) => write(text), { beforeReplacing: this.#lock?.confirm });
  }

  async writeResult(outcome: Outcome): Promise<void> {
    await this.#write(
      this.#result,
      formatJson({ ...resultObject(outcome), repeat: repeatOf(this.job, outcome.result) }),
    );
    rmSync(join(this.path, UNFINISHED_NAME), { force: true });
  }

  writeReport(page: string): Promise<void> {
    return this.#write(this.#report, page);
  }

  close(): void {
    this.endRecords();
    this.#lock?.release();
  }
}
