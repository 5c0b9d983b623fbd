// What a run's roaming replicas do together, with a workgroup for each run: they are sorted into a view, or they close
// ranks after deaths and births.

struct Launch {
  runs: u32,
  run_words: u32,
  capacity: u32,
  stride: u32,
  // In a run's words, three for each row are free from here on.
  scratch: u32,
  zero: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
// [column][run][row]. A mortal population has a second set of columns, into which `bear` moves it.
@group(0) @binding(1) var<storage, read_write> rows: array<real>;
@group(0) @binding(2) var<storage, read_write> index: array<u32>;
@group(0) @binding(3) var<storage, read_write> records: array<vec4u>;

// {{declarations}}

// A word of `totals` for each thread, and one of `counts` for each bucket.
// {{workgroup}}

fn value_of(row: u32, column: u32) -> real {
  return rows[column * launch.stride + row];
}

// A run that is not going has none. No thread may leave early, since all must reach each barrier.
fn rows_of(run_at: u32) -> u32 {
  return select(0u, index[run_at + OWN + LENGTH], index[run_at + STATUS] == GOING);
}

// The sum over the threads before this one. That over all is then the last of `totals`.
fn sum_before(lane: u32, own: u32) -> u32 {
  var total = own;
  totals[lane] = own;
  for (var reach = 1u; reach < THREADS; reach *= 2u) {
    workgroupBarrier();
    if (lane >= reach) { total += totals[lane - reach]; }
    workgroupBarrier();
    totals[lane] = total;
  }
  workgroupBarrier();
  return total - own;
}

fn bucket_of(row: u32, header: u32) -> u32 {
  var bucket = 0u;
  // {{bucket}}
  return bucket;
}

fn write_record(row: u32, header: u32, place: u32) {
  let id = whole_of(value_of(row, ID_HIGH)) * ID_BASE + whole_of(value_of(row, ID_LOW));
  // {{record}}
}

// A view by id has one bucket, and the order of the rows.
@compute @workgroup_size(THREADS)
fn list(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let header = group.x * launch.run_words + HEADER;
  let count = rows_of(group.x * launch.run_words);
  for (var row = lane; row < count; row += THREADS) { write_record(group.x * launch.capacity + row, header, row); }
  if (lane < 2u) { index[index[header + STARTS] + lane] = lane * count; }
}

// Atomics count the rows of each bucket, and a rank by row then undoes the order in which they did.
@compute @workgroup_size(THREADS)
fn sort(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let run_at = group.x * launch.run_words;
  let header = run_at + HEADER;
  let starts = index[header + STARTS];
  let count = rows_of(run_at);
  let buckets = run_at + launch.scratch;
  let turns = buckets + launch.capacity;
  let sorted = turns + launch.capacity;
  for (var row = lane; row < count; row += THREADS) {
    // A position that is not finite has ended its run.
    let bucket = min(bucket_of(group.x * launch.capacity + row, header), BUCKET_COUNT - 1u);
    index[buckets + row] = bucket;
    index[turns + row] = atomicAdd(&counts[bucket], 1u);
  }
  workgroupBarrier();
  let first = min(lane * BUCKETS_EACH, BUCKET_COUNT);
  let end = min(first + BUCKETS_EACH, BUCKET_COUNT);
  var own = 0u;
  for (var bucket = first; bucket < end; bucket++) { own += atomicLoad(&counts[bucket]); }
  var start = sum_before(lane, own);
  for (var bucket = first; bucket < end; bucket++) {
    index[starts + bucket] = start;
    start += atomicLoad(&counts[bucket]);
  }
  if (lane == 0u) { index[starts + BUCKET_COUNT] = count; }
  storageBarrier();
  for (var row = lane; row < count; row += THREADS) { index[sorted + index[starts + index[buckets + row]] + index[turns + row]] = row; }
  storageBarrier();
  for (var row = lane; row < count; row += THREADS) {
    let bucket = starts + index[buckets + row];
    var place = index[bucket];
    let after = index[bucket + 1u];
    for (var other = place; other < after; other++) { place += select(0u, 1u, index[sorted + other] < row); }
    write_record(group.x * launch.capacity + row, header, place);
  }
  // {{check}}
}

fn move_row(row: u32, to: u32) {
  for (var column = 0u; column < COLUMNS; column++) { rows[(COLUMNS + column) * launch.stride + to] = value_of(row, column); }
}

// One sum counts the survivors in its lower half, and the parents in its upper.
@compute @workgroup_size(THREADS)
fn bear(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let run_at = group.x * launch.run_words;
  let home = group.x * launch.capacity;
  let count = rows_of(run_at);
  let is_going = index[run_at + STATUS] == GOING;
  let next_id = index[run_at + OWN + NEXT_ID];
  let each = (count + THREADS - 1u) / THREADS;
  let first = home + min(lane * each, count);
  let end = min(first + each, home + count);
  var own = 0u;
  for (var row = first; row < end; row++) {
    let fate = whole_of(value_of(row, FATE));
    own += select(1u, 0u, fate == GONE) + select(0u, 0x10000u, fate == PARENT);
  }
  var earlier = sum_before(lane, own);
  storageBarrier();
  let survivors = totals[THREADS - 1u] & 0xffffu;
  let parents = totals[THREADS - 1u] >> 16u;
  if (!is_going) { return; }
  if ((survivors + parents > launch.capacity) | (parents > ID_COUNT - next_id)) {
    index[run_at + STATUS] = ENDED;
    index[run_at + ENDING] = OUTGROWN;
    return;
  }
  for (var row = first; row < end; row++) {
    let fate = whole_of(value_of(row, FATE));
    if (fate == GONE) { continue; }
    move_row(row, home + (earlier & 0xffffu));
    earlier += 1u;
    if (fate != PARENT) { continue; }
    let child = home + survivors + (earlier >> 16u);
    let id = next_id + (earlier >> 16u);
    move_row(row, child);
    rows[(COLUMNS + ID_HIGH) * launch.stride + child] = real(id / ID_BASE);
    rows[(COLUMNS + ID_LOW) * launch.stride + child] = real(id % ID_BASE);
    rows[(COLUMNS + FATE) * launch.stride + child] = real(CHILD);
    earlier += 0x10000u;
  }
  if (lane == 0u) {
    index[run_at + OWN + PAST_LENGTH] = count;
    index[run_at + OWN + LENGTH] = survivors + parents;
    index[run_at + OWN + NEXT_ID] = next_id + parents;
  }
  // {{check}}
}
