// Gives each parent its child: a copy of its row, with the next id.

struct Launch {
  first: u32,
  count: u32,
  stride: u32,
  // The place in the index where the parents' rows are listed, in the order of their ids.
  order: u32,
  new_row: u32,
  new_id: u32,
  // The first of the id's two columns. The fate's follows them, and is the last.
  id_column: u32,
  id_base: u32,
  fate: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
// [column][row]
@group(0) @binding(1) var<storage, read_write> rows: array<Bits>;
@group(0) @binding(2) var<storage, read> index: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let rank = launch.first + thread.x;
  if (rank >= launch.count) { return; }
  let parent = index[launch.order + rank];
  let child = launch.new_row + rank;
  for (var column = 0u; column < launch.id_column; column++) {
    rows[column * launch.stride + child] = rows[column * launch.stride + parent];
  }
  let id = launch.new_id + rank;
  let at = launch.id_column * launch.stride + child;
  rows[at] = bitcast<Bits>(real(id / launch.id_base));
  rows[at + launch.stride] = bitcast<Bits>(real(id % launch.id_base));
  rows[at + 2u * launch.stride] = bitcast<Bits>(real(launch.fate));
}
