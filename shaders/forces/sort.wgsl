// Counts, picks and sorts loose bodies, as src/numerical/forces/cells.ts and branches.ts do. Atomics give the bodies of a
// bucket their turns, and roaming/scan.wgsl runs between `count` and `list`. A rank by key and id then undoes the turns.

struct Launch {
  first_body: u32,
  length: u32,
  is_source: u32,
  // Places in `given`: the words of the cells, and their reals.
  cells: u32,
  cell_reals: u32,
  // Places in the index. For each body its key, its bucket and its turn, and for each place its body.
  keys: u32,
  buckets: u32,
  turns: u32,
  order: u32,
  starts: u32,
  // For each place its key, in the order of the turns and once they are ranked.
  listed_keys: u32,
  sorted_keys: u32,
  bucket_count: u32,
  // Those that are picked are counted at `result`, and up to `most` of them follow.
  result: u32,
  most: u32,
  most_hash: u32,
  zero: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> loose: array<u32>;
@group(0) @binding(2) var<storage, read> given: array<u32>;
@group(0) @binding(3) var<storage, read_write> results: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> index: array<u32>;
@group(0) @binding(6) var<storage, read_write> bodies: array<real>;
@group(0) @binding(7) var<storage, read_write> ids: array<u32>;

// {{declarations}}

fn report(at: u32, value: real) {
  let words = words_of(bitcast<Bits>(value));
  atomicStore(&results[at], words.x);
  if (REAL_WORDS == 2u) { atomicStore(&results[at + 1u], words.y); }
}

// There are `most` threads. Each gives a count, and then the least and the largest of each coordinate.
@compute @workgroup_size(256)
fn survey(@builtin(global_invocation_id) thread: vec3u) {
  var count = 0u;
  var low = vec4<real>();
  var high = vec4<real>();
  for (var body = thread.x; body < launch.length; body += launch.most) {
    let place = loose_body(body);
    if (!takes_part(body, launch.is_source)) { continue; }
    low = select(min(low, place), place, count == 0u);
    high = select(max(high, place), place, count == 0u);
    count++;
  }
  let at = launch.result + thread.x * 7u * REAL_WORDS;
  report(at, real(count));
  report(at + REAL_WORDS, low.x);
  report(at + 2u * REAL_WORDS, high.x);
  report(at + 3u * REAL_WORDS, low.y);
  report(at + 4u * REAL_WORDS, high.y);
  report(at + 5u * REAL_WORDS, low.z);
  report(at + 6u * REAL_WORDS, high.z);
}

fn hand_over(body: u32) {
  let rank = atomicAdd(&results[launch.result], 1u);
  for (var word = 0u; (word < BODY_WORDS) & (rank < launch.most); word++) {
    atomicStore(&results[launch.result + 1u + rank * BODY_WORDS + word], loose[body * BODY_WORDS + word]);
  }
}

@compute @workgroup_size(256)
fn pick(@builtin(global_invocation_id) thread: vec3u) {
  let body = launch.first_body + thread.x;
  if (body >= launch.length) { return; }
  if (takes_part(body, launch.is_source) & (hash_of(id_of(body)) <= launch.most_hash)) { hand_over(body); }
}

fn cell_word(cell: u32, word: u32) -> u32 {
  return given[launch.cells + 4u * cell + word];
}

fn cell_real(cell: u32, rank: u32) -> real {
  let at = launch.cell_reals + (4u * cell + rank) * REAL_WORDS;
  return real_from(given[at], given[at + REAL_WORDS - 1u]);
}

fn cell_of(body: u32) -> u32 {
  let place = loose_body(body);
  var cell = 0u;
  for (; cell_word(cell, CHILDREN) != 0u;) {
    var child = u32(place.x >= cell_real(cell, 0u)) + 2u * u32(place.y >= cell_real(cell, 1u)) + 4u * u32(place.z >= cell_real(cell, 2u));
    let digit = cell_word(cell, DIGIT);
    if (digit != 0u) { child = (hash_of(~id_of(body)) >> (3u * (digit - 1u))) & 7u; }
    cell = cell_word(cell, CHILDREN) + child;
  }
  return cell;
}

@compute @workgroup_size(256)
fn leave(@builtin(global_invocation_id) thread: vec3u) {
  let body = launch.first_body + thread.x;
  if (body >= launch.length || !takes_part(body, 1u)) { return; }
  if (cell_word(cell_of(body), OWN_BRANCH) == NOWHERE) { hand_over(body); }
}

fn key_along(body: u32, cell: u32, axis: u32) -> u32 {
  let along = (field_of(body, axis) - cell_real(cell, axis)) * cell_real(cell, 3u);
  var bits = select(0u, u32(min(along, real(KEY_SIDE - 1u))), along > 0.0);
  bits = (bits | (bits << 16u)) & 0x030000ffu;
  bits = (bits | (bits << 8u)) & 0x0300f00fu;
  bits = (bits | (bits << 4u)) & 0x030c30c3u;
  return ((bits | (bits << 2u)) & 0x09249249u) << axis;
}

@compute @workgroup_size(256)
fn count(@builtin(global_invocation_id) thread: vec3u) {
  let body = launch.first_body + thread.x;
  if (body >= launch.length) { return; }
  index[launch.buckets + body] = NOWHERE;
  if (!takes_part(body, launch.is_source)) { return; }
  let cell = cell_of(body);
  let branch = cell_word(cell, select(BRANCH, OWN_BRANCH, launch.is_source != 0u));
  if (branch == NOWHERE) { return; }
  let key = key_along(body, cell, 0u) | key_along(body, cell, 1u) | key_along(body, cell, 2u);
  let bucket = (branch << BUCKET_BITS) + (key >> BUCKET_SHIFT);
  index[launch.keys + body] = key;
  index[launch.buckets + body] = bucket;
  index[launch.turns + body] = atomicAdd(&counts[bucket], 1u);
}

@compute @workgroup_size(256)
fn list(@builtin(global_invocation_id) thread: vec3u) {
  let body = launch.first_body + thread.x;
  if (body >= launch.length) { return; }
  let bucket = index[launch.buckets + body];
  if (bucket == NOWHERE) { return; }
  let at = index[launch.starts + bucket] + index[launch.turns + body];
  index[launch.order + at] = body;
  if (launch.is_source != 0u) { index[launch.listed_keys + at] = index[launch.keys + body]; }
}

// A thread for each place, so that neighbours read the same bucket. It leaves each place's bucket where the turns were.
@compute @workgroup_size(256)
fn place(@builtin(global_invocation_id) thread: vec3u) {
  let listed = launch.first_body + thread.x;
  if (listed >= index[launch.starts + launch.bucket_count]) { return; }
  let body = index[launch.order + listed];
  let bucket = index[launch.buckets + body];
  let key = index[launch.listed_keys + listed];
  let id = id_of(body);
  var at = index[launch.starts + bucket];
  let end = index[launch.starts + bucket + 1u];
  for (var rank = at; rank < end; rank++) {
    let theirs = index[launch.listed_keys + rank];
    if (theirs < key || (theirs == key && id_of(index[launch.order + rank]) < id)) { at++; }
  }
  for (var field = 0u; field < 4u; field++) { bodies[4u * at + field] = field_of(body, field); }
  ids[at] = id;
  index[launch.sorted_keys + at] = key;
  index[launch.turns + at] = bucket;
}
