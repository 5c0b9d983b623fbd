// Writes a job as one model file. What that cannot express is refused, or warned of.
import { flagPlace, InputError, type Warn } from '../../base/errors.js';
import { prepareToWrite, writeWhole } from '../../base/files/write.js';
import { checkHeap } from '../../base/host/heap.js';
import { MAX_COUNT } from '../../base/limits.js';
import { Problems } from '../../base/problems.js';
import { listOf } from '../../base/suggest.js';
import { counted, formatBytes } from '../../base/words.js';
import type { SwarmJob } from '../../formats/numerical/load.js';
import { survey } from '../../numerical/check/survey.js';
import { FlatSystem, type FlatProgram } from '../../numerical/convert/flat-system.js';
import { pepWriter } from '../../numerical/convert/pep-writer.js';
import { warnOf } from '../../numerical/convert/writer.js';
import { xmlWriter } from '../../numerical/convert/xml-writer.js';
import { formatOf, NUMERICAL_ENDINGS } from '../../numerical/model/file-kinds.js';
import { MAX_MODEL_BYTES, MAX_PEP_BYTES } from '../../numerical/model/limits.js';
import {
  bytesToHold,
  compartmentsOf,
  conditionsOf,
  fullName,
  type Swarm,
} from '../../numerical/model/swarm.js';
import type { Dialect } from '../../numerical/model/written-program.js';
import { refuseClashes } from '../clashes.js';

const BUFFERED_CHARACTERS = 2 ** 18;

/** The world around the programs is the scenario's alone. */
function inspectScenario({ swarm, precision, seed }: SwarmJob, problems: Problems): void {
  const { plain, stop, record } = swarm;
  const stoppers =
    plain && !stop ? (swarm.populations[0].model?.variables.filter(({ stops }) => stops) ?? []) : [];
  if (stoppers.length > 0)
    problems.warn({
      message: `--steps turns the stop variable off, so ${listOf(stoppers.map(fullName))} is not marked`,
    });
  for (const { name, place } of swarm.populations.flatMap(({ neighbourhoods = [] }) => neighbourhoods))
    problems.add(
      new InputError(`a model file has no "neighbours", and here is the neighbourhood ${name}`, place),
    );
  for (const { name, place } of swarm.populations.flatMap(({ forces = [] }) => forces))
    problems.add(new InputError(`a model file has no "forces", and here is the force ${name}`, place));
  for (const { name, countPlace } of swarm.populations.filter(({ grid }) => grid))
    problems.add(new InputError(`a model file has no "grid", and ${name} is one`, countPlace));
  for (const { name, countPlace } of swarm.populations.filter(({ motion }) => motion))
    problems.add(new InputError(`a model file has no "position", and ${name} has one`, countPlace));
  for (const { name, count, countPlace, life } of swarm.populations) {
    for (const { key, place } of conditionsOf(life))
      problems.add(
        new InputError(
          `a model file has no "${key === 'when' ? 'divides' : key}", and ${name} has it`,
          place,
        ),
      );
    if (count === 0)
      problems.add(
        new InputError(
          `a model file cannot hold an empty population, and ${name} has no replica`,
          countPlace,
        ),
      );
  }
  for (const { inputs, variables } of compartmentsOf(swarm)) {
    if (inputs.length === 0) continue;
    const names = listOf([...new Set(inputs.map(({ index }) => fullName(variables[index])))]);
    problems.add(
      new InputError(`a model file has no "inputs" or "series", and here they set ${names}`, inputs[0].place),
    );
  }
  const isLucky = swarm.populations.some(({ model }) => model?.programs.hasChoices);
  const dropped = Object.entries({
    seed: isLucky && seed !== 0,
    stop: !plain && stop,
    record,
    precision: precision?.value === 'f32',
  });
  for (const [key] of dropped.filter(([, value]) => value))
    problems.warn({ message: `a model file has no "${key}", so that is left out` });
}

/** The two tools test an enzyme alike as long as no variable is negative. */
function inspectEnzymes(
  swarm: Swarm,
  { parts, isPlain }: FlatSystem,
  dialect: Dialect,
  problems: Problems,
): void {
  const isForeign = (program: FlatProgram): boolean =>
    program.enzyme !== undefined && program.dialect !== dialect && program.reads.length > 0;
  if (!parts.some(({ programs }) => programs.some(isForeign))) return;
  const findings = survey(swarm, { hasHost: true }).slice(Number(isPlain));
  const unsure = parts.flatMap(({ programs }, own) =>
    programs.filter((program, rank) => isForeign(program) && findings[own].programs[rank].mayDiffer),
  );
  warnOf(
    unsure,
    'SimP tests an enzyme against absolute values and PeP does not, so with negative values the results differ, in',
    problems,
  );
}

/** The job is not a folded one. Gives the sizes of what it wrote, in words. */
export async function convertJob(job: SwarmJob, path: string, warn: Warn): Promise<string> {
  const [format, place] = [formatOf(path), flagPlace('convert', path)];
  if (format !== 'xml' && format !== 'pep')
    throw new InputError(`the name of the file to write must end in ${NUMERICAL_ENDINGS}`, place);
  const [writer, mostBytes] = format === 'xml' ? [xmlWriter, MAX_MODEL_BYTES] : [pepWriter, MAX_PEP_BYTES];
  const [problems, steps] = [new Problems(warn), job.steps === MAX_COUNT ? undefined : job.steps];
  checkHeap('convert the model', bytesToHold(job.swarm));
  const system = new FlatSystem(job.swarm, writer.legalName, warn);
  await problems.settle(() => {
    inspectScenario(job, problems);
    writer.inspect(system, problems, steps);
  });
  inspectEnzymes(job.swarm, system, writer.dialect, problems);

  prepareToWrite(path, place);
  refuseClashes({ job }, [['convert', path]]);
  const sizes = { membranes: 0, variables: 0, programs: 0 };
  let bytes = 0;
  await writeWhole(path, (write) => {
    let buffered = '';
    const flush = (): void => {
      write(buffered);
      bytes += Buffer.byteLength(buffered);
      buffered = '';
    };
    for (const text of writer.texts(system, sizes, steps))
      if ((buffered += text).length > BUFFERED_CHARACTERS) flush();
    flush();
  });
  if (bytes > mostBytes)
    warn({ message: `at ${formatBytes(bytes)}, the file is larger than Vesicle itself reads` });
  return `${counted(sizes.membranes, 'membrane')}, ${counted(sizes.variables, 'variable')}, ${counted(sizes.programs, 'program')}`;
}
