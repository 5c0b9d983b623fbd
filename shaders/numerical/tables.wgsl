// Interprets one level of a schedule (src/numerical/engines/tables/schedule.ts): a workgroup for each batch and replica.

struct Launch {
  first_batch: u32,
  first_id: u32,
  now: u32,
  given_offset: u32,
  result_offset: u32,
  replicas_in_partition: u32,
  cells: u32,
  zero: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
// [replica][cell]. All values are held as their bits.
@group(0) @binding(1) var<storage, read_write> state: array<Bits>;
@group(0) @binding(2) var<storage, read> given: array<Bits>;
// [output][replica]
@group(0) @binding(3) var<storage, read_write> results: array<Bits>;
// For each batch its first run and the end of its runs, then the runs, then the instructions.
@group(0) @binding(4) var<storage, read> table: array<vec2u>;

// {{sizes}}

var<workgroup> registers: array<Bits, REGISTERS>;

fn evaluate(code: u32, words: vec2u, replica: u32) -> Bits {
  switch (code) {
    case COLUMN: { return state[replica * launch.cells + words.x]; }
    case GIVEN: { return given[launch.given_offset + words.x]; }
    case ID: { return bits_of(vec2u(launch.first_id + replica)); }
    case STEP: { return bits_of(vec2u(launch.now)); }
    // {{operators}}
    // A literal holds its own bits.
    default: { return bits_of(words); }
  }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let replica = group.y;
  let runs = table[launch.first_batch + group.x];
  let start = table[runs.x].y;
  for (var run = runs.x; run < runs.y; run++) {
    let code = table[run].x;
    for (var at = table[run].y + lane; at < table[run + 1u].y; at += WORKGROUP) {
      let words = table[at];
      if (code == STORE) {
        state[replica * launch.cells + words.x] = registers[words.y];
      } else if (code == OUTPUT) {
        results[launch.result_offset + words.x * launch.replicas_in_partition + replica] = registers[words.y];
      } else {
        registers[at - start] = evaluate(code, words, replica);
      }
    }
    workgroupBarrier();
  }
}
