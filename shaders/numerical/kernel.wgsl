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

// {{sizes}}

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
  // {{loads}}
  for (var turn = 0u; turn < launch.steps; turn++) {
    let now = launch.first_step + turn;
    let given_at = launch.given_offset + turn * GIVENS;
    let result_at = launch.result_offset + turn * OUTPUTS * launch.blocks_in_partition + block_index;
    // {{step}}
  }
  // {{stores}}
}
