// The statistics and the hash of each variable over each block, as src/numerical/engines/summary.ts: a thread for each.

struct Launch {
  first_block: u32,
  last_id: u32,
  block_in_chunk: u32,
  blocks: u32,
  variables: u32,
  columns: u32,
  first_column: u32,
  zero: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read_write> state: array<real>;
// [block][variable][field], with the fields of SUMMARY_FIELDS.
@group(0) @binding(3) var<storage, read_write> results: array<Bits>;

const ANY_NAN = 0x7fffffffu;

var<private> home: u32;
var<private> live: u32;

fn rotate(word: u32, bits: u32) -> u32 {
  return (word << bits) | (word >> (32u - bits));
}

fn absorb(hash: vec2u, word: u32) -> vec2u {
  return vec2u(
    rotate(hash.x + word * 0x85ebca77u, 13u) * 0x9e3779b1u,
    rotate(hash.y ^ (word * 0xc2b2ae3du), 17u) * 0x27d4eb2fu,
  );
}

// A lane past the last replica gives -0, which changes no sum.
fn term(lane: u32, scale: real) -> real {
  let value = state[home + lane];
  return select(real(bitcast<f32>(0x80000000u)), select(real(), value * scale, is_finite(value)), lane < live);
}

fn sum_of_four(at: u32, scale: real) -> real {
  return (term(at, scale) + term(at + 128u, scale)) + (term(at + 64u, scale) + term(at + 192u, scale));
}

fn sum_of_sixteen(at: u32, scale: real) -> real {
  return (sum_of_four(at, scale) + sum_of_four(at + 32u, scale))
    + (sum_of_four(at + 16u, scale) + sum_of_four(at + 48u, scale));
}

// The tree of src/numerical/engines/reduction.ts. Its sixteen branches come in the order of their reversed bits,
// and each level keeps the sum that waits for its other half.
fn sum_of_finite(scale: real) -> real {
  var sum = real();
  var waiting = vec4<real>();
  for (var turn = 0u; turn < 16u; turn++) {
    sum = sum_of_sixteen(((turn & 1u) << 3u) | ((turn & 2u) << 1u) | ((turn & 4u) >> 1u) | (turn >> 3u), scale);
    if ((turn & 1u) == 0u) { waiting.x = sum; continue; }
    sum += waiting.x;
    if ((turn & 2u) == 0u) { waiting.y = sum; continue; }
    sum += waiting.y;
    if ((turn & 4u) == 0u) { waiting.z = sum; continue; }
    sum += waiting.z;
    if ((turn & 8u) == 0u) { waiting.w = sum; continue; }
    sum += waiting.w;
  }
  return sum;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  if (thread.x >= launch.blocks * launch.variables) {
    return;
  }
  let position = thread.x / launch.variables;
  let variable = thread.x % launch.variables;
  let block_index = launch.first_block + position;
  home = ((launch.block_in_chunk + position) * launch.columns + launch.first_column + variable) * 256u;
  live = min(launch.last_id - block_index * 256u, 255u) + 1u;

  var least = real();
  var most = real();
  var non_finite = 0u;
  var first_non_finite_lane = 256u;
  var hash = vec2u();
  for (var lane = 0u; lane < live; lane++) {
    let value = state[home + lane];
    let words = select(words_of(bitcast<Bits>(value)), vec2u(ANY_NAN), is_nan(value));
    hash = absorb(hash, words.x);
    if (REAL_WORDS == 2u) { hash = absorb(hash, words.y); }
    if (is_finite(value)) {
      let is_first = lane == non_finite;
      least = select(least, value, is_first | (value < least));
      most = select(most, value, is_first | (value > most));
    } else {
      non_finite++;
      first_non_finite_lane = min(first_non_finite_lane, lane);
    }
  }
  hash = threefry(vec2u(block_index, variable), hash);

  let at = 8u * thread.x;
  let sum = sum_of_finite(real(1.0));
  results[at] = bitcast<Bits>(sum);
  if (!is_finite(sum)) { results[at + 1u] = bitcast<Bits>(sum_of_finite(power_of_two(127u - 34u))); }
  results[at + 2u] = bitcast<Bits>(least);
  results[at + 3u] = bitcast<Bits>(most);
  results[at + 4u] = bits_of(vec2u(non_finite));
  results[at + 5u] = bits_of(vec2u(first_non_finite_lane));
  results[at + 6u] = bits_of(vec2u(hash.x));
  results[at + 7u] = bits_of(vec2u(hash.y));
}
