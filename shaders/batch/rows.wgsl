// The frame of a kernel on the replicas of many runs: a thread for each row of each run. A run's rows are in the order of their ids.

struct Launch {
  runs: u32,
  run_words: u32,
  // Of rows for each run, and for all.
  capacity: u32,
  stride: u32,
  now: u32,
  // Only the runs that have it take part.
  status: u32,
  outputs_at: u32,
  // The compiler cannot know that it is 0, so what passes through it cannot be rearranged.
  zero: u32,
  // {{frame}}
}

@group(0) @binding(0) var<uniform> launch: Launch;
// [column][run][row]
@group(0) @binding(1) var<storage, read_write> rows: array<real>;
// [run][slot]
@group(0) @binding(2) var<storage, read> given: array<real>;
// [output][run][row]
@group(0) @binding(3) var<storage, read_write> outputs: array<Wide>;
// {{bindings}}

// {{queue}}

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let row = thread.x;
  let own_run = row / launch.capacity;
  if (own_run >= launch.runs) { return; }
  let own_row = row - own_run * launch.capacity;
  let run_at = own_run * launch.run_words;
  if ((index[run_at + STATUS] != launch.status) | (own_row >= index[run_at + OWN + LENGTH])) { return; }
  // A run that has ended is observed as its last step left it.
  let now = select(index[run_at + STEPS], launch.now, launch.status == GOING);
  // {{run}}
}
