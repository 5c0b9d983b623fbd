// Finds the rows that pass a test. The results are their count and then, up to `most` of them, each row with its id.

struct Launch {
  first_row: u32,
  length: u32,
  stride: u32,
  // The first of the id's two columns, which the fate's follows.
  id_column: u32,
  id_base: u32,
  fate: u32,
  // Places in `given`, and lengths: the columns of a point, the box that it must lie outside, and the ids to be among.
  columns: u32,
  box: u32,
  axis_count: u32,
  ids: u32,
  id_count: u32,
  // An id also passes if its hash is below the limit, and any does unless they are tested.
  hash_below: u32,
  tests_ids: u32,
  result: u32,
  most: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> rows: array<real>;
@group(0) @binding(2) var<storage, read> given: array<u32>;
@group(0) @binding(3) var<storage, read_write> results: array<atomic<u32>>;

fn face(rank: u32) -> real {
  let at = launch.box + rank * REAL_WORDS;
  return bitcast<real>(bits_of(vec2u(given[at], given[at + REAL_WORDS - 1u])));
}

fn is_outside(row: u32) -> bool {
  for (var axis = 0u; axis < launch.axis_count; axis++) {
    let coordinate = rows[given[launch.columns + axis] * launch.stride + row];
    if ((coordinate < face(2u * axis)) | (coordinate >= face(2u * axis + 1u))) { return true; }
  }
  return launch.axis_count == 0u;
}

fn is_among(id: u32) -> bool {
  if ((launch.tests_ids == 0u) | (hash_of(id) < launch.hash_below)) { return true; }
  var high = launch.id_count;
  for (var low = 0u; low < high;) {
    let middle = low + (high - low) / 2u;
    let found = given[launch.ids + middle];
    if (found == id) { return true; }
    low = select(low, middle + 1u, found < id);
    high = select(middle, high, found < id);
  }
  return false;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let row = launch.first_row + thread.x;
  if (row >= launch.length) { return; }
  let at = launch.id_column * launch.stride + row;
  if (u32(rows[at + 2u * launch.stride]) != launch.fate || !is_outside(row)) { return; }
  let id = u32(rows[at]) * launch.id_base + u32(rows[at + launch.stride]);
  if (!is_among(id)) { return; }
  let rank = atomicAdd(&results[launch.result], 1u);
  if (rank >= launch.most) { return; }
  atomicStore(&results[launch.result + 2u * rank + 1u], row);
  atomicStore(&results[launch.result + 2u * rank + 2u], id);
}
