// The keys of one layer of a view.
import { InputError } from '../../../base/errors.js';
import type { Text } from '../../../base/text.js';
import type { YamlValue } from '../../yaml.js';
import type { Parameters } from './parameters.js';
import { onePerAxis } from './read-space.js';
import type { LayerSection } from './scenario.js';

export const LAYER_KEYS = ['at', 'colour', 'color', 'range', 'heading', 'size'] as const;

function readRange(value: YamlValue, parameters: Parameters): LayerSection['range'] {
  const { place } = value;
  const ends = value.texts();
  if (ends.length !== 2)
    throw new InputError('"range" is the two ends of the colour scale', place, 'Write range: [low, high].');
  const [low, high] = ends.map((end) => parameters.real(end, 'an end of "range"'));
  if (!(low < high)) throw new InputError(`"range" must rise, and goes from ${low} to ${high}`, place);
  return { ends: [low, high], place };
}

export function readLayer(population: Text, value: YamlValue, parameters: Parameters): LayerSection {
  const { at, colour, color, range, heading, size } = value.fields(LAYER_KEYS);
  if (colour && color) throw new InputError('"color" is "colour", and so is given twice', color.place);
  return {
    population,
    at: at && onePerAxis(at, 'expressions'),
    colour: (colour ?? color)?.text(),
    range: range && readRange(range, parameters),
    heading: heading?.text(),
    size: size?.text(),
  };
}
