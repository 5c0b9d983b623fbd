// Sorts rows into a view, or parents for their children's ids, by bucket and then by id. Atomics count the rows of each
// bucket, and a rank by id then undoes the order in which they did. scan.wgsl runs between `count` and the rest. A row
// finds its rank by counting, but in a crowded bucket that would take quadratic time. There `merge` first sorts the ids
// into ever longer runs.

struct Launch {
  first_row: u32,
  length: u32,
  stride: u32,
  view: u32,
  // These are places in the index. For each row: its bucket, and its turn in that.
  keys: u32,
  turns: u32,
  // For each place: an id of its bucket, in the order of their turns. And its row, unless `order` is 0.
  ids: u32,
  order: u32,
  // The ids of crowded buckets lie at `runs`, in ascending runs of this length. `merge` puts longer ones at `merged`.
  runs: u32,
  run: u32,
  merged: u32,
  // This word is 1 from `count` to `publish` if any bucket is crowded.
  crowded: u32,
  // A parent's bucket is its id less the base, shifted right.
  base: u32,
  shift: u32,
  zero: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
// [column][row]
@group(0) @binding(1) var<storage, read> rows: array<real>;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> index: array<u32>;
// [four words of a record][place]
@group(0) @binding(4) var<storage, read_write> records: array<vec4u>;

// {{declarations}}

const MOST_COUNTED = 2048u;

fn value_of(row: u32, column: u32) -> real {
  return rows[column * launch.stride + row];
}

fn id_of(row: u32) -> u32 {
  return whole_of(value_of(row, ID_HIGH)) * ID_BASE + whole_of(value_of(row, ID_LOW));
}

fn bucket_of(row: u32) -> u32 {
  var bucket = 0u;
  // {{bucket}}
  return select(bucket, NOWHERE, whole_of(value_of(row, FATE)) == GONE);
}

@compute @workgroup_size(256)
fn count(@builtin(global_invocation_id) thread: vec3u) {
  let row = launch.first_row + thread.x;
  if (row >= launch.length) { return; }
  let bucket = bucket_of(row);
  index[launch.keys + row] = bucket;
  if (bucket == NOWHERE) { return; }
  let turn = atomicAdd(&counts[bucket], 1u);
  index[launch.turns + row] = turn;
  if (turn == MOST_COUNTED) { index[launch.crowded] = 1u; }
}

// Only for rows that are ranked by id.
@compute @workgroup_size(256)
fn list(@builtin(global_invocation_id) thread: vec3u) {
  let row = launch.first_row + thread.x;
  if (row >= launch.length) { return; }
  let bucket = index[launch.keys + row];
  if (bucket == NOWHERE) { return; }
  index[launch.ids + index[index[launch.view + STARTS] + bucket] + index[launch.turns + row]] = id_of(row);
}

// How many ids are lower, in the runs between these places.
fn rank_in_runs(id: u32, first: u32, end: u32) -> u32 {
  var rank = 0u;
  for (var run = first; run < end; run += launch.run) {
    var low = run;
    for (var high = min(end, run + launch.run); low < high;) {
      let middle = low + (high - low) / 2u;
      let is_lower = index[launch.runs + middle] < id;
      low = select(low, middle + 1u, is_lower);
      high = select(middle, high, is_lower);
    }
    rank += low - run;
  }
  return rank;
}

@compute @workgroup_size(256)
fn merge(@builtin(global_invocation_id) thread: vec3u) {
  let row = launch.first_row + thread.x;
  if (row >= launch.length || index[launch.crowded] == 0u) { return; }
  let bucket = index[launch.keys + row];
  if (bucket == NOWHERE) { return; }
  let start = index[index[launch.view + STARTS] + bucket];
  let end = index[index[launch.view + STARTS] + bucket + 1u];
  if (end - start <= MOST_COUNTED) { return; }
  let id = id_of(row);
  let length = launch.run * MERGED_RUNS;
  let first = start + index[launch.turns + row] / length * length;
  index[launch.merged + first + rank_in_runs(id, first, min(end, first + length))] = id;
}

@compute @workgroup_size(256)
fn publish(@builtin(global_invocation_id) thread: vec3u) {
  let row = launch.first_row + thread.x;
  if (row == 0u) { index[launch.crowded] = 0u; }
  if (row >= launch.length) { return; }
  let bucket = index[launch.keys + row];
  if (bucket == NOWHERE) { return; }
  let start = index[launch.view + STARTS] + bucket;
  var place = index[start];
  if (IS_RANKED == 1u) {
    let id = id_of(row);
    let end = index[start + 1u];
    if (end - place > MOST_COUNTED) {
      place += rank_in_runs(id, place, end);
    } else {
      for (var other = place; other < end; other++) { place += select(0u, 1u, index[launch.ids + other] < id); }
    }
    // {{record}}
  } else {
    place += index[launch.turns + row];
  }
  if (launch.order != 0u) { index[launch.order + place] = row; }
}
