// The statistics and the hash of each variable over each block, as src/numerical/engines/summary.ts: a thread for each.

struct Launch {
  first_block: u32,
  last_id: u32,
  block_in_chunk: u32,
  blocks: u32,
  variables: u32,
  columns: u32,
  first_column: u32,
}

struct Summary {
  sum: f32,
  scaled_sum: f32,
  least: f32,
  most: f32,
  non_finite: u32,
  first_non_finite_lane: u32,
  hash: vec2u,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read_write> state: array<vec4f>;
// [block][variable]
@group(0) @binding(3) var<storage, read_write> results: array<Summary>;

const SUM_SCALE = 0x1p-34f;
const LARGEST = 0x1.fffffep127f;

fn rotate(word: u32, bits: u32) -> u32 {
  return (word << bits) | (word >> (32u - bits));
}

// Gives what the value adds to the sum and to the scaled sum.
fn take(summary: ptr<function, Summary>, value: f32, lane: u32, last_lane: u32) -> vec2f {
  if (lane > last_lane) {
    return vec2f();
  }
  let word = select(bitcast<u32>(value), NAN_BITS, is_nan(value));
  summary.hash.x = rotate(summary.hash.x + word * 0x85ebca77u, 13u) * 0x9e3779b1u;
  summary.hash.y = rotate(summary.hash.y ^ (word * 0xc2b2ae3du), 17u) * 0x27d4eb2fu;
  if (!is_finite(value)) {
    summary.non_finite++;
    summary.first_non_finite_lane = min(summary.first_non_finite_lane, lane);
    return vec2f();
  }
  summary.least = min(summary.least, value);
  summary.most = max(summary.most, value);
  return vec2f(value, value * SUM_SCALE);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  if (thread.x >= launch.blocks * launch.variables) {
    return;
  }
  let position = thread.x / launch.variables;
  let variable = thread.x % launch.variables;
  let block = launch.first_block + position;
  let home = ((launch.block_in_chunk + position) * launch.columns + launch.first_column + variable) * 64u;
  let last_lane = launch.last_id - block * 256u;

  var summary = Summary(0.0, 0.0, LARGEST, -LARGEST, 0u, 256u, vec2u());
  var total = vec2f();
  // Sums of sums, to keep the rounding error near that of a tree.
  for (var outer = 0u; outer < 64u; outer += 8u) {
    var part = vec2f();
    for (var quad = outer; quad < outer + 8u; quad++) {
      let values = state[home + quad];
      let lane = quad * 4u;
      let left = take(&summary, values.x, lane, last_lane) + take(&summary, values.y, lane + 1u, last_lane);
      let right = take(&summary, values.z, lane + 2u, last_lane) + take(&summary, values.w, lane + 3u, last_lane);
      part += left + right;
    }
    total += part;
  }
  summary.sum = total.x;
  summary.scaled_sum = total.y;
  summary.hash = threefry(vec2u(block, variable), summary.hash);
  results[thread.x] = summary;
}
