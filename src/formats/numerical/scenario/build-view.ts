// Resolves the expressions of a view.
import { InputError } from '../../../base/errors.js';
import { quote, type Text } from '../../../base/text.js';
import { constantValue } from '../../../numerical/model/expression.js';
import { MAX_LAYERS } from '../../../numerical/model/limits.js';
import type { Layer, Shown, Swarm } from '../../../numerical/model/swarm.js';
import { plainLayerOf, shownAs } from '../../../numerical/model/view.js';
import type { SwarmContext } from './build-compartment.js';
import { resolveExpression } from './resolve.js';
import type { LayerSection } from './scenario.js';
import { parseExpression } from './syntax.js';

const PAINT =
  /^(#[\da-f]{3,8}|red|green|blue|yellow|orange|purple|pink|brown|black|white|gr[ae]y|cyan|magenta)$/i;

function buildLayer(
  { names, definitions, problems, neighbourhoodNames }: SwarmContext,
  swarm: Swarm,
  section: LayerSection,
): Layer {
  const population = names.population(section.population);
  const [own, plain] = [swarm.populations[population], plainLayerOf(swarm, population)];
  const shown = (written?: Text): Shown | undefined => {
    const scope = {
      names,
      definitions,
      problems,
      neighbourhoodNames,
      population,
      part: 'view',
      within: 'a view',
    } as const;
    const value = written && resolveExpression(parseExpression(written), scope);
    return value && shownAs(own, value, written.text);
  };
  const ofDots = section.at?.[0] ?? section.heading ?? section.size;
  if (own.grid && ofDots)
    throw new InputError(
      `${own.name} is a grid, and is drawn as an image: it takes only "colour" and "range"`,
      ofDots.at(),
    );
  if (!own.grid && !own.motion && !section.at)
    throw new InputError(
      `${quote(own.name)} has no position, so the view cannot place it`,
      section.population.at(),
      'Say where each replica is drawn, as in at: [x, y].',
    );
  if (section.range && !section.colour && !plain.colour)
    throw new InputError('"range" fixes the scale of "colour", and there is none', section.range.place);
  const { colour } = section;
  if (
    colour &&
    PAINT.test(colour.text) &&
    names.of(population).find(colour) === undefined &&
    !definitions.find({ kind: 'name', word: colour, depth: 1 })
  )
    throw new InputError(
      'a colour is a value of the replica, which a scale turns into paint',
      colour.at(),
      'Leave it out, and the layer gets one colour of its own.',
    );
  const size = shown(section.size);
  if (size && !((constantValue(size.value) ?? 1) > 0))
    throw new InputError(`"size" must be above 0, not ${constantValue(size.value)}`, section.size?.at());
  return {
    population,
    at: section.at?.flatMap((each) => shown(each) ?? []) ?? plain.at,
    colour: shown(colour) ?? plain.colour,
    range: section.range?.ends,
    heading: shown(section.heading),
    size,
  };
}

export function buildView(context: SwarmContext, swarm: Swarm, sections: readonly LayerSection[]): Layer[] {
  const extra = sections.at(MAX_LAYERS);
  if (extra)
    context.problems.add(new InputError(`a view may have up to ${MAX_LAYERS} layers`, extra.population.at()));
  return context.problems.attemptEach(sections.slice(0, MAX_LAYERS), (section) =>
    buildLayer(context, swarm, section),
  );
}
