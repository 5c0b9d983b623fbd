// What the coordinator asks of an agent about its forces.
import * as v from 'valibot';
import { call } from '../../wire/calls.js';
import { doubles, whole } from '../../wire/schema.js';

/** `force` counts those of all populations. An agent that has not summed it since it was loaded has no parts. */
export const MEASURE = call(
  'measure',
  { force: whole },
  {
    parts: v.optional(
      v.object({
        /** Both are [sampled target][pull], and add up over the agents: what the last step gave, and a direct sum. */
        summed: doubles,
        exact: doubles,
        /** The pull and the potential of a typical source at the mean spacing. */
        typical: doubles,
        isDirect: v.boolean(),
      }),
    ),
  },
  { mayBeRefused: true },
);
