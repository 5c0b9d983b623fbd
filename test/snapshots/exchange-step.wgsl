// The frame of every generated kernel: a thread for each replica, with its variables in registers.

// Whatever depends on the split or on the length of a round is here, never in the code:
// two shaders for one formula may round differently.
struct Launch {
  first_block: u32,
  last_id: u32,
  first_step: u32,
  steps: u32,
  given_offset: u32,
  result_offset: u32,
  blocks_in_partition: u32,
  zero: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
// [block][column][lane]
@group(0) @binding(1) var<storage, read_write> state: array<real>;
// [step][slot]
@group(0) @binding(2) var<storage, read> given: array<real>;
// [step][output][block]
@group(0) @binding(3) var<storage, read_write> results: array<real>;

const COLUMNS = 2u;
const GIVENS = 1u;
const OUTPUTS = 1u;

@compute @workgroup_size(256)
fn main(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  // Odd steps sweep backwards, and so begin with the blocks that are still in the cache.
  let block_index = select(group.x, groups.x - 1u - group.x, (launch.first_step & 1u) != 0u);
  let id = (launch.first_block + block_index) * 256u + lane;
  let is_live = id <= launch.last_id;
  let home = block_index * COLUMNS * 256u + lane;
  var c0 = state[home + 0u];
  var c1 = state[home + 256u];
  for (var turn = 0u; turn < launch.steps; turn++) {
    let now = launch.first_step + turn;
    let given_at = launch.given_offset + turn * GIVENS;
    let result_at = launch.result_offset + turn * OUTPUTS * launch.blocks_in_partition + block_index;
    let v0 = c1;
    let v1 = c0;
    let v2 = abs(v1);
    let v3 = v0 > v2;
    let v4 = 8.99999976e-1f;
    let v5 = v4 * v1;
    let v6 = 7.50000000e-1f;
    let v7 = v6 * v5;
    let v8 = 2.50000000e-1f;
    let v9 = v8 * v5;
    let v10 = opaque(0x0u);
    let v11 = select(v1, v10, v3);
    let v12 = select(v11, v11 + v7, v3);
    let v13 = given[given_at + 0u];
    let v14 = v12 + v13;
    let v15 = opaque(0x80000000u);
    let v16 = select(v15, v15 + v9, v3);
    c0 = v14;
    reduce(SUM, select(opaque(0x80000000u), v16, is_live), lane, result_at + 0u * launch.blocks_in_partition);
  }
  state[home + 0u] = c0;
}

// Combines one value from each lane of a block, by the fixed tree of src/numerical/engines/reduction.ts.

const SUM = 0u;
const MIN = 1u;
const MAX = 2u;

var<workgroup> lanes: array<real, 256>;
var<workgroup> sixteenths: array<real, 16>;

fn combine(how: u32, a: real, b: real) -> real {
  if (how == SUM) {
    return a + b;
  }
  return select(maximum(a, b), minimum(a, b), how == MIN);
}

fn combine_four(how: u32, a: real, b: real, c: real, d: real) -> real {
  return combine(how, combine(how, a, c), combine(how, b, d));
}

fn four_lanes(how: u32, at: u32) -> real {
  return combine_four(how, lanes[at], lanes[at + 64u], lanes[at + 128u], lanes[at + 192u]);
}

fn four_sixteenths(how: u32, at: u32) -> real {
  return combine_four(how, sixteenths[at], sixteenths[at + 4u], sixteenths[at + 8u], sixteenths[at + 12u]);
}

// Four levels of the tree follow each barrier. The two arrays take turns, so no third barrier is needed.
fn reduce(how: u32, value: real, lane: u32, result: u32) {
  lanes[lane] = value;
  workgroupBarrier();
  if (lane < 16u) {
    sixteenths[lane] = combine_four(
      how, four_lanes(how, lane), four_lanes(how, lane + 16u), four_lanes(how, lane + 32u), four_lanes(how, lane + 48u));
  }
  workgroupBarrier();
  if (lane == 0u) {
    results[result] = combine_four(
      how, four_sixteenths(how, 0u), four_sixteenths(how, 1u), four_sixteenths(how, 2u), four_sixteenths(how, 3u));
  }
}
