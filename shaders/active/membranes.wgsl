// What all kernels for active membranes share. A thread has one membrane, and the words of LANES neighbours are
// interleaved, so that they are read together. The names in capitals come from src/active/engines/gpu/shader.ts.

struct Launch {
  first: u32,
  end: u32,
  position: u32,
  result: u32,
  indices: u32,
  // The shape of `state`, which in a move is the target.
  capacity: u32,
  width: u32,
  source_capacity: u32,
  source_width: u32,
  // The rest describes the P system. As constants, these would make the driver compile anew for each system.
  rows: u32,
  count_bits: u32,
  count_mask: u32,
  narrow_count: u32,
  spare: u32,
  tally_rules: u32,
  tally_charges: u32,
  // Always 2. As a uniform, it keeps the compiler from unrolling the loop of `check_turns`.
  two: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read_write> state: array<u32>;
@group(0) @binding(2) var<storage, read> source: array<u32>;
@group(0) @binding(3) var<storage, read> table: array<u32>;
@group(0) @binding(4) var<storage, read> given: array<u32>;
@group(0) @binding(5) var<storage, read_write> results: array<atomic<u32>>;
// The low and the high word of each sum.
@group(0) @binding(6) var<storage, read_write> tally: array<atomic<u32>>;

fn start_of(index: u32, capacity: u32, width: u32) -> u32 {
  return (index / LANES) * LANES * (HEADER_WORDS + capacity * width) + index % LANES;
}

var<private> flags: u32;
// How many words of membranes this thread has read or written.
var<private> traffic: u32;

var<workgroup> group_flags: atomic<u32>;
var<workgroup> group_traffic: atomic<u32>;

// After 65,535 turns in all, a software driver silently ends every loop. If this short one ends early, that happened.
fn check_turns() {
  var turns = 0u;
  for (var word = 1u; word < launch.two * launch.two; word *= launch.two) { turns++; }
  if (turns != 2u) { flags |= FLAG_IS_CUT_SHORT; }
}

// All threads of a workgroup call it.
fn report(thread: u32) {
  if (IS_SOFTWARE) { check_turns(); }
  if (flags != 0u) { atomicOr(&group_flags, flags); }
  if (traffic != 0u) { atomicAdd(&group_traffic, traffic); }
  workgroupBarrier();
  if (thread == 0u) {
    atomicOr(&results[launch.result + STATUS_FLAGS], atomicLoad(&group_flags));
    atomicAdd(&results[launch.result + STATUS_TRAFFIC], atomicLoad(&group_traffic));
  }
}
