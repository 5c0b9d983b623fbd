// What changes a file's own values: the flags of a command, or the options of the library.
import { flagPlace, InputError, type Place } from '../base/errors.js';
import { MAX_COUNT } from '../base/limits.js';
import { flagText, parseWhole, sliceText, type Text } from '../base/text.js';
import { formatExact } from '../base/words.js';

export const CHOICES = ['first', 'random'] as const;

export interface Setting {
  /** Messages show it as the flag that would give it. */
  readonly flag: Text;
  readonly name: Text;
  /** A text is an expression. */
  readonly value: Text | number;
  /** In an experiment: its rank among a run's settings. */
  readonly varied?: number;
}

export interface Resizing extends Pick<Setting, 'flag'> {
  /** Left out, the only one. */
  readonly population?: Text;
  readonly count: number;
  readonly place: Place;
}

export interface Overrides {
  readonly steps?: number;
  readonly seed?: number;
  readonly replicas?: readonly Resizing[];
  readonly randomize?: boolean;
  /** False keeps a plain model whole. */
  readonly fold?: boolean;
  readonly set?: readonly Setting[];
  readonly choice?: (typeof CHOICES)[number];
}

/** As they are typed, and as a checkpoint holds them. */
export type OverrideFlags = Omit<Overrides, 'replicas' | 'set'> & {
  /** Each is N, or POPULATION=N. */
  readonly replicas?: readonly string[];
  /** Each is NAME=VALUE. */
  readonly set?: readonly string[];
};

export function settingOf(name: string, value: string | number): Setting {
  const flag = flagText('--set', `${name}=${typeof value === 'number' ? formatExact(value) : value}`);
  return {
    flag,
    name: sliceText(flag, 0, name.length),
    value: typeof value === 'number' ? value : sliceText(flag, name.length + 1),
  };
}

/** A varied name with one of its values. An error in the name points into its own flag. */
export const settingFor = (name: Text, value: number, varied?: number): Setting => ({
  ...settingOf(name.text, value),
  name,
  varied,
});

export function resizingOf(population: string | undefined, value: string | number): Resizing {
  const prefix = population === undefined ? '' : `${population}=`;
  const flag = flagText('--replicas', `${prefix}${value}`);
  const written = sliceText(flag, prefix.length);
  return {
    flag,
    population: population === undefined ? undefined : sliceText(flag, 0, population.length),
    count:
      typeof value === 'number'
        ? value
        : parseWhole(written, 'the number of replicas', prefix ? 0 : 1, MAX_COUNT),
    place: written.at(),
  };
}

function splitAtEquals(text: string): [name: string | undefined, value: string] {
  const equals = text.indexOf('=');
  return [equals < 0 ? undefined : text.slice(0, equals), text.slice(equals + 1)];
}

/** They may come in one object with all other flags. */
export const overridesOfFlags = ({
  steps,
  seed,
  replicas,
  randomize,
  fold,
  set,
  choice,
}: OverrideFlags): Overrides => ({
  ...{ steps, seed, randomize, fold, choice },
  replicas: replicas?.map((text) => resizingOf(...splitAtEquals(text))),
  set: set?.map((text) => {
    const [name, value] = splitAtEquals(text);
    if (name === undefined) throw new InputError('expected NAME=VALUE', flagPlace('--set', text));
    return settingOf(name, value);
  }),
});

export const flagsOfOverrides = ({ replicas, set, ...others }: Overrides): OverrideFlags => ({
  ...others,
  replicas: replicas?.map(({ flag }) => flag.text),
  set: set?.map(({ flag }) => flag.text),
});
