// One generation of the genetic search, as src/search/genetics.ts breeds it.

struct Launch {
  size: u32,
  genes: u32,
  key_0: u32,
  key_1: u32,
  generation: u32,
  elite: u32,
  mutation: u32,
  tournament: u32,
  has_failures: u32,
  zero: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
// The two words of each cost, and then each candidate's failures, if there are any.
@group(0) @binding(1) var<storage, read> given: array<u32>;
// For each gene: how many values it has, or 0 for a range, and where they begin.
@group(0) @binding(2) var<storage, read> genes: array<u32>;
@group(0) @binding(3) var<storage, read> values: array<real>;
// These three are [candidate][gene].
@group(0) @binding(4) var<storage, read> parents: array<u32>;
@group(0) @binding(5) var<storage, read_write> children: array<u32>;
@group(0) @binding(6) var<storage, read_write> settings: array<real>;
// For each child: its two words of luck, and its parents.
@group(0) @binding(7) var<storage, read_write> couples: array<vec4u>;

const LAST_WORD = 0xffffffffu;
const GOLDEN_WORD = 0x9e3779b9u;
// So many threads share a child.
const LANES = 32u;

// Words that are in the order of the scores, the weightiest first.
fn score_of(candidate: u32) -> vec3u {
  let high = given[2u * candidate + 1u];
  let flip = select(0u, LAST_WORD, high >= 0x80000000u);
  var failures = 0u;
  if (launch.has_failures != 0u) { failures = given[2u * launch.size + candidate]; }
  return vec3u(failures, high ^ (flip | 0x80000000u), given[2u * candidate] ^ flip);
}

fn is_better(a: vec3u, b: vec3u) -> bool {
  return (a.x < b.x) | ((a.x == b.x) & ((a.y < b.y) | ((a.y == b.y) & (a.z < b.z))));
}

fn winner_of(luck: u32, side: u32) -> u32 {
  var winner = 0u;
  for (var turn = 0u; turn < launch.tournament; turn++) {
    let entrant = high_product(launch.size, hash_of(luck + (2u * turn + side) * GOLDEN_WORD));
    if ((turn == 0u) | is_better(score_of(entrant), score_of(winner))) { winner = entrant; }
  }
  return winner;
}

fn raised(word: u32, by: u32) -> u32 {
  return word + min(by, LAST_WORD - word);
}

fn lowered(word: u32, by: u32) -> u32 {
  return word - min(by, word);
}

fn inherited(couple: vec4u, gene: u32, choices: u32, luck: u32) -> u32 {
  let a = parents[couple.z * launch.genes + gene];
  let b = parents[couple.w * launch.genes + gene];
  let mutates = hash_of(luck ^ couple.y) < launch.mutation;
  let more = hash_of(luck + couple.y);
  if (choices > 0u) {
    let word = select(b, a, (luck & 1u) == 1u);
    if (mutates) { return (word + 1u + high_product(choices - 1u, more)) % choices; }
    return word;
  }
  let apart = max(a, b) - min(a, b);
  let word = lowered(raised(min(a, b) + high_product(apart, luck), high_product(apart >> 1u, luck)), apart >> 2u);
  let by = select(0u, more >> (1u + (more & 15u)), mutates);
  return select(lowered(word, by), raised(word, by), (more & 16u) != 0u);
}

@compute @workgroup_size(256)
fn pair(@builtin(global_invocation_id) thread: vec3u) {
  if (thread.x >= launch.size) { return; }
  let luck = threefry(vec2u(launch.key_0, launch.key_1), vec2u(thread.x, launch.generation));
  couples[thread.x] = vec4u(luck.x, luck.y, winner_of(luck.y, 0u), winner_of(luck.y, 1u));
}

@compute @workgroup_size(256)
fn bear(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) all: vec3u) {
  let child = (thread.y * all.x * 256u + thread.x) / LANES;
  if (child >= launch.size) { return; }
  let couple = couples[child];
  for (var gene = thread.x % LANES; gene < launch.genes; gene += LANES) {
    let choices = genes[2u * gene];
    let first = genes[2u * gene + 1u];
    let luck = hash_of(couple.x + gene * GOLDEN_WORD);
    var word = select(high_product(choices, luck), luck, choices == 0u);
    if (launch.generation > 0u) { word = inherited(couple, gene, choices, luck); }
    if ((launch.generation > 0u) & (child == 0u)) { word = parents[launch.elite * launch.genes + gene]; }
    children[child * launch.genes + gene] = word;
    var value = values[first + select(word, 1u, choices == 0u)];
    if (choices == 0u) { value = min(value, values[first] + (value - values[first]) * (real(word) / real(LAST_WORD))); }
    settings[child * launch.genes + gene] = value;
  }
}
