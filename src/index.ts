// The library. All that is exported here is kept for good, and docs/library.md describes it.
import { fileURLToPath } from 'node:url';
import type { Findings, LoadOptions, Scenario, System } from './library/api.js';
import { findingsOf, guarded, systemOf } from './library/facade.js';
import { MemoryTables } from './library/memory-tables.js';
import { ARGUMENTS, checkArgument, jsonOf } from './library/options.js';

export type {
  Backend,
  EvaluateOptions,
  EvolveOptions,
  EvolveResult,
  Findings,
  LoadOptions,
  OpenOptions,
  Precision,
  RecordRow,
  Result,
  RunOptions,
  Scenario,
  Simulation,
  SweepOptions,
  SweepResult,
  System,
} from './library/api.js';
export { VesicleError } from './library/errors.js';

function pathOf(path: string | URL): string {
  checkArgument('the path', ARGUMENTS.path, path);
  return typeof path === 'string' ? path : fileURLToPath(path);
}

/** Reads a model or a scenario from its file. */
export function load(path: string | URL, options: LoadOptions = {}): Promise<System> {
  return guarded(() => systemOf(pathOf(path), options));
}

/** Lists the errors of a file, and what looks like a mistake in it. */
export function check(path: string | URL, options: LoadOptions = {}): Promise<Findings> {
  return guarded(() => findingsOf(pathOf(path), options));
}

/** Reads one from its text. Paths in a scenario are relative to the working directory. */
export function parse(
  text: string,
  format: 'xml' | 'pep' | 'pli' | 'yaml',
  options: LoadOptions = {},
): Promise<System> {
  return guarded(() => {
    checkArgument('the text', ARGUMENTS.text, text);
    checkArgument('the format', ARGUMENTS.format, format);
    const [name, lines] = [`<text>.${format}`, text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n')];
    return systemOf(name, options, (path) => (path === name ? [lines] : undefined));
  });
}

/** Builds a swarm from an object with the keys of a scenario file. Errors are located in its JSON, indented by two. */
export function build(scenario: Scenario, options: LoadOptions = {}): Promise<System> {
  return guarded(() => {
    checkArgument('the scenario', ARGUMENTS.object, scenario);
    const tables = new MemoryTables();
    const [name, text] = ['<text>.yaml', jsonOf(scenario, tables.replace)];
    return systemOf(name, options, (path) => (path === name ? [text] : tables.textOf(path)));
  });
}
