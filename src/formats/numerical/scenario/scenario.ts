// A swarm as its file describes it, before its names are resolved.
import type { Place } from '../../../base/errors.js';
import type { Text } from '../../../base/text.js';
import type { Precision } from '../../../kernel/precision.js';
import type { Model } from '../../../numerical/model/swarm.js';
import type { Decisions } from '../../../numerical/model/variation.js';
import type { OFFSET_NAMES } from '../../../numerical/neighbours/offsets/named.js';
import type { CsvFile } from '../csv/csv-file.js';

export interface Entry {
  /** Of a parameter that an experiment varies: its rank among a run's settings. */
  readonly varied?: number;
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

/** As it was written, with the place of its key. */
export interface Numbers {
  readonly values: readonly number[];
  readonly place: Place;
}

export interface SpaceSection {
  readonly size?: Numbers;
  readonly origin?: Numbers;
  /** One truth may stand for all axes. */
  readonly wrap?: { readonly values: boolean | readonly boolean[]; readonly place: Place };
  readonly place: Place;
}

export interface GridSection {
  readonly sites: Numbers;
  readonly position?: readonly Text[];
  /** `brightness` takes a site's id. */
  readonly images: readonly { readonly name: Text; readonly brightness: (id: number) => number }[];
}

export type NeighbourhoodSection = { readonly name: Text; readonly of?: Text } & (
  | {
      readonly kind: 'offsets';
      readonly offsets: (typeof OFFSET_NAMES)[number] | readonly Numbers[];
      readonly withSelf: boolean;
    }
  | { readonly kind: 'links'; readonly file: CsvFile; readonly isDirected: boolean }
  | { readonly kind: 'id'; readonly id: Text }
  | { readonly kind: 'all'; readonly withSelf: boolean }
  | { readonly kind: 'at'; readonly point: readonly Text[]; readonly within?: number; readonly place: Place }
  | {
      readonly kind: 'within';
      readonly radius: number;
      readonly withSelf: boolean;
      readonly nearest?: number;
      readonly place: Place;
    }
  | { readonly kind: 'inside' }
);

export interface ForceSection {
  readonly name: Text;
  readonly of?: Text;
  readonly mass?: Text;
  readonly softening: number;
  readonly error: number;
  readonly errorPlace?: Place;
}

export interface LifeSection {
  readonly dies?: Text;
  readonly divides?: {
    readonly when: Text;
    readonly parent: readonly Entry[];
    readonly child: readonly Entry[];
  };
}

export interface PopulationSection extends Section {
  readonly name: Text;
  readonly model?: Model;
  readonly table?: CsvFile;
  readonly count?: Count;
  readonly cycle?: number;
  readonly randomize: boolean;
  readonly grid?: GridSection;
  /** Of replicas that move. A grid has its own. */
  readonly position?: readonly Text[];
  readonly neighbours?: readonly NeighbourhoodSection[];
  readonly forces?: readonly ForceSection[];
  readonly life?: LifeSection;
}

export interface TraceSection {
  readonly population: Text;
  /** The texts are of numbers. A range without a last goes to the last replica. */
  readonly replicas: readonly { readonly first: Text; readonly last?: Text; readonly isRange: boolean }[];
  /** All of them, if left out. */
  readonly variables?: readonly Text[];
}

export interface RecordSection {
  readonly every: number;
  readonly values: readonly Entry[];
  readonly traces: readonly TraceSection[];
}

export interface LayerSection {
  readonly population: Text;
  readonly at?: readonly Text[];
  readonly colour?: Text;
  readonly range?: { readonly ends: readonly [number, number]; readonly place: Place };
  readonly heading?: Text;
  readonly size?: Text;
}

export interface Scenario {
  readonly steps?: Count;
  readonly seed?: number;
  /** What the varied parameters have decided. */
  readonly decisions: Decisions;
  readonly precision?: { readonly value: Precision; readonly place: Place };
  readonly definitions: readonly Entry[];
  readonly space?: SpaceSection;
  readonly skin: Section;
  readonly populations: readonly PopulationSection[];
  readonly stop?: Text;
  readonly record?: RecordSection;
  readonly view?: readonly LayerSection[];
}
