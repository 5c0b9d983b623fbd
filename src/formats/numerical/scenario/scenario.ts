// A swarm as its file describes it, before its names are resolved.
import type { Place } from '../../../base/errors.js';
import type { Text } from '../../../base/text.js';
import type { Precision } from '../../../kernel/precision.js';
import type { Model } from '../../../numerical/model/swarm.js';
import type { CsvFile } from '../csv/csv-file.js';

export interface Entry {
  readonly name: Text;
  readonly value: Text;
}

export interface Section {
  readonly variables: readonly Entry[];
  readonly constants: readonly Text[];
  readonly inputs: readonly Entry[];
  readonly programs: readonly Text[];
  readonly series?: CsvFile & { readonly place: Place };
}

export const EMPTY_SECTION: Section = { variables: [], constants: [], inputs: [], programs: [] };

export interface Count {
  readonly value: number;
  readonly place?: Place;
}

export interface PopulationSection extends Section {
  readonly name: Text;
  readonly model?: Model;
  readonly table?: CsvFile;
  readonly count?: Count;
  readonly cycle?: number;
  readonly randomize: boolean;
}

export interface TraceSection {
  readonly population: Text;
  readonly replicas: readonly Text[];
  /** All of them, if left out. */
  readonly variables?: readonly Text[];
}

export interface RecordSection {
  readonly every: number;
  readonly values: readonly Entry[];
  readonly traces: readonly TraceSection[];
}

export interface Scenario {
  readonly steps?: Count;
  readonly seed?: number;
  readonly precision?: { readonly value: Precision; readonly place: Place };
  readonly definitions: readonly Entry[];
  readonly skin: Section;
  readonly populations: readonly PopulationSection[];
  readonly stop?: Text;
  readonly record?: RecordSection;
}
