// The draws of random choices, as in src/active/model/random-choice.ts. It needs shaders/common/random.wgsl.

fn scramble(word: u32) -> u32 {
  let once = (word ^ (word >> 16u)) * 0x85ebca6bu;
  let twice = (once ^ (once >> 13u)) * 0xc2b2ae35u;
  return twice ^ (twice >> 16u);
}

// The random key of this thread's membrane.
var<private> key: vec2u;

fn draw_key(index: u32) {
  if (IS_RANDOM) {
    key = threefry(vec2u(given[GIVEN_KEY], given[GIVEN_KEY + 1u]), vec2u(launch.position + index, 0u));
  }
}

fn priority_of(rule: u32) -> u32 {
  return select(rule, scramble(scramble(rule + key.x) ^ key.y), IS_RANDOM);
}

// The copies of an object that one of its evolution rules gets.
fn share_of(first_rule: u32, copies: u32, rules: u32, rank: u32) -> u32 {
  let bundles = min(copies, MOST_BUNDLES);
  let stream = scramble(first_rule + key.y);
  var share = 0u;
  for (var bundle = 0u; bundle < bundles; bundle++) {
    if (scramble(scramble(bundle + stream) ^ key.x) % rules == rank) {
      share += copies / bundles + u32(bundle < copies % bundles);
    }
  }
  return share;
}

// The send-in that a membrane prefers to its own best rule, or NONE.
fn chosen_send_in(index: u32, kind: u32, best: u32) -> u32 {
  let count = given[GIVEN_SEND_INS];
  var send_in = 0u;
  for (var end = count; send_in < end;) {
    let middle = (send_in + end) / 2u;
    if (given[send_in_at(middle) + SEND_IN_KIND] < kind) { send_in = middle + 1u; } else { end = middle; }
  }
  let position = launch.position + index;
  let served = given[GIVEN_FIRST_SERVED];
  let rank = position - served + select(given[GIVEN_TOTAL], 0u, position >= served);
  var chosen = NONE;
  var lowest = best;
  for (; send_in < count && given[send_in_at(send_in) + SEND_IN_KIND] == kind; send_in++) {
    if (rank >= given[send_in_at(send_in) + SEND_IN_CUTOFF]) { continue; }
    let rule = given[send_in_at(send_in) + SEND_IN_RULE];
    if (lowest == NONE || priority_of(rule) < priority_of(lowest)) {
      chosen = send_in;
      lowest = rule;
    }
    if (!IS_RANDOM) { break; }
  }
  return chosen;
}

fn send_in_at(send_in: u32) -> u32 {
  return GIVEN_WORDS + send_in * SEND_IN_WORDS;
}
