// The flags that change what a file says.
import type { Choice } from '../active/model/system.js';
import { InputError, type Warn } from '../base/errors.js';
import { MAX_COUNT } from '../base/limits.js';
import { listOf } from '../base/suggest.js';
import { flagText, parseWhole, sliceText, type Text } from '../base/text.js';
import { findPopulation } from '../numerical/model/names.js';
import type { Entry, PopulationSection } from './numerical/scenario/scenario.js';

export interface Overrides {
  readonly steps?: number;
  readonly seed?: number;
  /** Each is N, or POPULATION=N. */
  readonly replicas?: readonly string[];
  readonly randomize?: boolean;
  /** False keeps a plain model whole. */
  readonly fold?: boolean;
  /** Each is NAME=VALUE. */
  readonly set?: readonly string[];
  readonly choice?: Choice;
}

function splitAtEquals(whole: Text): Entry | undefined {
  const equals = whole.text.indexOf('=');
  return equals < 0 ? undefined : { name: sliceText(whole, 0, equals), value: sliceText(whole, equals + 1) };
}

export function settingsOf({ set = [] }: Overrides): Entry[] {
  return set.map((setting) => {
    const whole = flagText('--set', setting);
    const entry = splitAtEquals(whole);
    if (!entry) throw new InputError('expected NAME=VALUE', whole.at());
    return entry;
  });
}

export function overridePopulations(
  written: readonly PopulationSection[],
  { replicas = [], randomize }: Overrides,
  warn: Warn,
): PopulationSection[] {
  const names = written.map(({ name }) => name.text);
  const populations = written.map((each) => (randomize && each.model ? { ...each, randomize } : each));
  if (randomize && !written.some(({ model }) => model)) {
    warn({ message: '--randomize changes the numbers of model files, and this scenario has none' });
  }
  for (const resizing of replicas) {
    const whole = flagText('--replicas', resizing);
    const named = splitAtEquals(whole);
    if (!named && names.length !== 1) {
      const fix =
        names.length > 0 ? `Name one of ${listOf(names)}: --replicas ${names[0]}=${resizing}` : undefined;
      throw new InputError(`the scenario has ${names.length} populations`, whole.at(), fix);
    }
    const index = named ? findPopulation(named.name, names) : 0;
    const count = named?.value ?? whole;
    const value = parseWhole(count, 'the number of replicas', 1, MAX_COUNT);
    populations[index] = { ...populations[index], count: { value, place: count.at() } };
  }
  return populations;
}
