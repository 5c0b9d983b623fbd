// The draws of random choices, as src/active/model/random-choice.ts. It follows random.wgsl.

fn scramble(word: u32) -> u32 {
  let once = (word ^ (word >> 16u)) * 0x85ebca6bu;
  let twice = (once ^ (once >> 13u)) * 0xc2b2ae35u;
  return twice ^ (twice >> 16u);
}

// Of the membrane at hand.
var<private> key: vec2u;

fn draw_key(index: u32) {
  if (IS_RANDOM) {
    key = threefry(vec2u(given[GIVEN_KEY], given[GIVEN_KEY + 1u]), vec2u(launch.position + index, 0u));
  }
}

fn lot_of(rule: u32) -> u32 {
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

// The wish that a membrane prefers to its own best rule, or NONE.
fn granted_wish(index: u32, kind: u32, best: u32) -> u32 {
  let count = given[GIVEN_WISHES];
  var wish = 0u;
  for (var end = count; wish < end;) {
    let middle = (wish + end) / 2u;
    if (given[wish_at(middle) + WISH_KIND] < kind) { wish = middle + 1u; } else { end = middle; }
  }
  let position = launch.position + index;
  let served = given[GIVEN_FIRST_SERVED];
  let rank = position - served + select(given[GIVEN_TOTAL], 0u, position >= served);
  var granted = NONE;
  var lowest = best;
  for (; wish < count && given[wish_at(wish) + WISH_KIND] == kind; wish++) {
    if (rank >= given[wish_at(wish) + WISH_CUTOFF]) { continue; }
    let rule = given[wish_at(wish) + WISH_RULE];
    if (lowest == NONE || lot_of(rule) < lot_of(lowest)) {
      granted = wish;
      lowest = rule;
    }
    if (!IS_RANDOM) { break; }
  }
  return granted;
}

fn wish_at(wish: u32) -> u32 {
  return GIVEN_WORDS + wish * WISH_WORDS;
}
