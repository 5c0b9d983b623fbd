// `--out`: the records as the run goes, and run.json and report.html at its end.
import { createHash } from 'node:crypto';
import { closeSync, createReadStream, existsSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { isActive, recordedBy, type Job } from '../formats/load.js';
import { flagPlace, InputError, type Source } from '../model/errors.js';
import { MAX_EMBEDDED_CHARACTERS } from '../model/limits.js';
import type { AnyResult, Recorded, RecordRow, StatePiece } from '../model/result.js';
import type { Trace } from '../model/swarm.js';
import { RELEASE } from '../package.js';
import { formatExact } from '../report/format.js';
import { RecordSeries } from '../report/html/record-series.js';
import { formatJson, printedObject } from '../report/json.js';
import { csvHeader } from './csv.js';
import { prepareToWrite, writeWhole, writing } from './files.js';
import { lockFolder } from './lock.js';

/** The flags that changed the model, and that no result reports, as they would be typed again. */
const modelArguments = ({ replicas = [], randomize, fold, set = [], choice }: Job['overrides']): string[] => [
  ...replicas.flatMap((text) => ['--replicas', text]),
  ...(randomize ? ['--randomize'] : []),
  ...(fold === false ? ['--no-fold'] : []),
  ...set.flatMap((text) => ['--set', text]),
  ...(choice ? ['--choice', choice] : []),
];

function describeFile(pages: readonly Source[]): object {
  const texts = pages.map(({ text }) => text);
  const length = texts.reduce((sum, text) => sum + text.length, 0);
  return {
    path: pages[0].name,
    sha256: texts.reduce((hash, text) => hash.update(text), createHash('sha256')).digest('hex'),
    text: length <= MAX_EMBEDDED_CHARACTERS ? texts.join('') : undefined,
  };
}

class GrowingFile {
  readonly path: string;
  #descriptor: number | undefined;

  constructor(path: string) {
    this.path = path;
  }

  append(text: string): void {
    writing(this.path, () => writeFileSync((this.#descriptor ??= openSync(this.path, 'w')), text));
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}

export class RunFolder {
  readonly #job: Job;
  readonly #recorded: Recorded;
  readonly #resultPath: string;
  readonly #reportPath: string;
  readonly #record: GrowingFile;
  readonly #traces: GrowingFile;
  /** Populations share the column of a variable that they name alike. */
  readonly #traceLabels: readonly string[];
  #series: RecordSeries;
  #unlock: (() => void) | undefined;

  constructor(path: string, job: Job) {
    this.#job = job;
    this.#recorded = recordedBy(job);
    this.#resultPath = join(path, 'run.json');
    this.#reportPath = join(path, 'report.html');
    this.#series = new RecordSeries(this.#recorded);
    this.#record = new GrowingFile(join(path, 'record.csv'));
    this.#traces = new GrowingFile(join(path, 'traces.csv'));
    this.#traceLabels = [
      ...new Set(
        this.#recorded.record?.traces.flatMap(({ variables }) => variables.map(({ label }) => label)),
      ),
    ];
    for (const each of this.paths) prepareToWrite(each, flagPlace('--out', path));
  }

  get paths(): string[] {
    return [this.#resultPath, this.#reportPath, this.#record.path, this.#traces.path];
  }

  /** Until it is closed. */
  async lock(): Promise<void> {
    const path = dirname(this.#resultPath);
    this.#unlock = await lockFolder(path, 'out');
    if (!this.#unlock)
      throw new InputError('another run is writing to this folder', flagPlace('--out', path));
  }

  /** Whether an earlier run left its rows here, from the first on. */
  async hasFirstRecords(): Promise<boolean> {
    if (!existsSync(this.#record.path)) return false;
    let rank = 0;
    for await (const line of createInterface({ input: createReadStream(this.#record.path) }))
      if (rank++ > 0) return /^0\b/.test(line);
    return false;
  }

  /** Replaces an earlier run in the folder, so it waits until this one is sure to start. */
  begin(): void {
    this.#closeFiles();
    for (const path of [this.#resultPath, this.#reportPath])
      writing(path, () => rmSync(path, { force: true }));
    this.#series = new RecordSeries(this.#recorded);
    this.#record.append(
      csvHeader(['step', ...(this.#recorded.record?.values ?? []).map(({ name }) => name)]),
    );
    this.#traces.append(csvHeader(['step', 'population', 'id', ...this.#traceLabels]));
  }

  append(rows: readonly RecordRow[]): void {
    const traces = this.#recorded.record?.traces ?? [];
    this.#series.append(rows);
    this.#record.append(
      rows.map(({ step, values }) => `${[step, ...values].map(formatExact).join()}\n`).join(''),
    );
    if (traces.length > 0)
      this.#traces.append(
        rows.flatMap((row) => traces.flatMap((trace) => this.#traceLines(row, trace))).join(''),
      );
  }

  #traceLines({ step, traces }: RecordRow, { population, replicas, variables }: Trace): string[] {
    const { name } = this.#recorded.populations[population];
    const positions = new Map(variables.map(({ label }, position) => [label, position]));
    return replicas.map((id, rank) => {
      const cells = this.#traceLabels.map((label) => {
        const position = positions.get(label);
        return position === undefined
          ? ''
          : formatExact(traces[population][rank * variables.length + position]);
      });
      return `${[step, name, id, ...cells].join()}\n`;
    });
  }

  async finish(result: AnyResult, totalSeconds: number): Promise<void> {
    const job = this.#job;
    const { sources, csvFiles, seed, overrides } = job;
    const { backend, precision, devices, isMixed } = result;
    // --steps would turn a model's stop variable off, and a run that it ended needs no length.
    const isSelfEnded = isActive(job)
      ? result.ended === 'halted'
      : result.ended === 'stop' && job.swarm.plain;
    const length = isSelfEnded ? [] : ['--steps', String(result.steps)];
    const repeat = {
      release: RELEASE,
      exact: !isMixed,
      warning: isMixed
        ? 'devices that round differently ran it, so it cannot be repeated to the bit'
        : undefined,
      arguments: [
        'run',
        sources[0][0].name,
        ...modelArguments(overrides),
        ...length,
        ...(isActive(job) && job.choice !== 'random' ? [] : ['--seed', String(seed)]),
        ...(backend !== 'mixed' ? ['--backend', backend] : isMixed ? ['--allow-mixed'] : []),
        ...(isActive(job) ? [] : ['--precision', precision]),
      ],
      devices,
      files: [
        ...sources.map(describeFile),
        ...new Map(csvFiles.map(({ path, sha256, text }) => [path, { path, sha256, text }])).values(),
      ],
    };
    await writeWhole(this.#resultPath, (write) =>
      write(formatJson({ ...printedObject(result, totalSeconds), repeat })),
    );
  }

  /** `samples` are some replicas of each population. */
  async writeReport(
    result: AnyResult,
    totalSeconds: number,
    samples: readonly StatePiece[][],
  ): Promise<void> {
    const { runPage } = await import('../report/html/run-page.js');
    const page = runPage(this.#job.sources[0][0].name, result, totalSeconds, this.#series, samples);
    await writeWhole(this.#reportPath, (write) => write(page));
  }

  #closeFiles(): void {
    this.#record.close();
    this.#traces.close();
  }

  close(): void {
    this.#closeFiles();
    this.#unlock?.();
  }
}
