// Bytes that are not UTF-8. All of them read as one character, so two names that have it could pass for one.
import { InputError, type Place } from '../base/errors.js';
import type { Text } from '../base/text.js';

export const UNDECODED = '\ufffd';

export const NOT_UTF8 = 'a character here is not UTF-8: the file may be in Latin-1 or another older encoding';

export const SAVE_AS_UTF8 = 'Save the file as UTF-8.';

export const notUtf8 = (place: Place): InputError => new InputError(NOT_UTF8, place, SAVE_AS_UTF8);

export function refuseUndecoded({ text, at }: Text): void {
  const index = text.indexOf(UNDECODED);
  if (index >= 0) throw notUtf8(at(index));
}
