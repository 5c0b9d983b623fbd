// The frame of a kernel on roaming replicas: a thread for each row. A step takes the rows in the order of their first
// view and leaves them so in a second buffer, which keeps neighbours close in memory. Other kernels work in place.

struct Launch {
  first_row: u32,
  length: u32,
  stride: u32,
  now: u32,
  given_offset: u32,
  // For each place of the first view, its row.
  order: u32,
  view: u32,
  // The compiler cannot know that it is 0, so what passes through it cannot be rearranged.
  zero: u32,
  // {{frame}}
}

@group(0) @binding(0) var<uniform> launch: Launch;
// [column][row]
@group(0) @binding(1) var<storage, read_write> rows: array<real>;
@group(0) @binding(2) var<storage, read> given: array<real>;
// [tallied output][row]
@group(0) @binding(3) var<storage, read_write> outputs: array<real>;
// {{bindings}}

// For each thread, the members that its search has found and its kernel has yet to take in: [word][thread].
// {{queue}}

fn run_kernel(row: u32, source: u32) {
  let now = launch.now;
  let given_at = launch.given_offset;
  // {{run}}
}

fn leave_out(row: u32) {
  // {{leave_out}}
}

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let row = launch.first_row + thread.x;
  if (row >= launch.length) { return; }
  // {{main}}
  leave_out(row);
}
