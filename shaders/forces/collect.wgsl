// Makes a loose body of each row of a roaming population.

struct Launch {
  first_row: u32,
  length: u32,
  stride: u32,
  now: u32,
  given_offset: u32,
  zero: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
// [column][row]
@group(0) @binding(1) var<storage, read> rows: array<real>;
@group(0) @binding(2) var<storage, read> given: array<real>;
@group(0) @binding(3) var<storage, read_write> loose: array<u32>;

fn put(row: u32, field: u32, value: real) {
  let at = row * BODY_WORDS + field * REAL_WORDS;
  let words = words_of(bitcast<Bits>(value));
  loose[at] = words.x;
  if (REAL_WORDS == 2u) { loose[at + 1u] = words.y; }
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let row = launch.first_row + thread.x;
  if (row >= launch.length) { return; }
  let now = launch.now;
  let given_at = launch.given_offset;
  // {{body}}
  put(row, 0u, body.x);
  put(row, 1u, body.y);
  put(row, 2u, body.z);
  put(row, 3u, body.w);
  let is_placed = is_finite(body.x) & is_finite(body.y) & is_finite(body.z);
  loose[row * BODY_WORDS + 4u * REAL_WORDS] = select(NOWHERE, id, lives & is_placed);
}
