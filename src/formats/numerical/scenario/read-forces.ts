// The keys of one force.
import { InputError } from '../../../base/errors.js';
import type { Text } from '../../../base/text.js';
import { LEAST_FORCE_ERRORS } from '../../../numerical/model/limits.js';
import type { YamlValue } from '../../yaml.js';
import type { Parameters } from './parameters.js';
import type { ForceSection } from './scenario.js';

export const FORCE_KEYS = ['of', 'mass', 'softening', 'error'] as const;

const USUAL_ERROR = 1e-3;

export function readForce(name: Text, value: YamlValue, parameters: Parameters): ForceSection {
  const fields = value.fields(FORCE_KEYS);
  const [softening = 0, error = USUAL_ERROR] = [fields.softening, fields.error].map(
    (each) => each && parameters.real(each.text(), each.label),
  );
  if (!(softening >= 0))
    throw new InputError(`"softening" must be 0 or more, not ${softening}`, fields.softening?.place);
  if (!(error >= LEAST_FORCE_ERRORS.f64 && error < 1))
    throw new InputError(
      `"error" must be from ${LEAST_FORCE_ERRORS.f64} to below 1, not ${error}`,
      fields.error?.place,
      'It is a share of the typical force, so 0.01 is one percent.',
    );
  return {
    name,
    of: fields.of?.text(),
    mass: fields.mass?.text(),
    softening,
    error,
    errorPlace: fields.error?.place,
  };
}
