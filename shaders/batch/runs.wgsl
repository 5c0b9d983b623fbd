// The words that each run of a batch has in the index, after the headers of its views. src/numerical/engines/gpu/batch/layout.ts
// says where they begin.

// {{layout}}

const STATUS = FIRST_WORD;
const ENDING = FIRST_WORD + 1u;
const STEPS = FIRST_WORD + 2u;
// Its number in its chunk.
const NUMBER = FIRST_WORD + 3u;
// The steps in a row in which NaN has kept `stop` false.
const BLOCKED = FIRST_WORD + 4u;
// Each population has the next three, one population after another: its rows, those that the step began with, and its next id.
const LENGTH = FIRST_WORD + 5u;
const PAST_LENGTH = FIRST_WORD + 6u;
const NEXT_ID = FIRST_WORD + 7u;
const POPULATION_WORDS = 3u;

// What its status can be. A run that has ended is still to be observed.
const GOING = 0u;
const ENDED = 1u;
const REPORTED = 2u;
