// Division and compaction. A workgroup has one tile of the old layout, and the host has given each its new place.

fn copies_of(kind: u32) -> u32 {
  return u32(kind != FATE_DISSOLVED) + u32(kind == FATE_DIVIDING);
}

var<workgroup> tile_count: atomic<u32>;
var<workgroup> tile_need: atomic<u32>;

@compute @workgroup_size(TILE)
fn run_measure(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = launch.first + tile.x * TILE + thread;
  if (index < launch.end) {
    open(index);
    let copies = copies_of(header(HEADER_KIND));
    var need = header(HEADER_NEED);
    if (copies == 2u) {
      let rule = header(HEADER_BEST) * RULE_WORDS;
      need += (table[rule + RULE_SECOND_END] - table[rule + RULE_PRODUCTS]) / 2u;
    }
    atomicAdd(&tile_count, copies);
    if (copies > 0u) { atomicMax(&tile_need, need); }
  }
  workgroupBarrier();
  if (thread == 0u) {
    atomicStore(&results[launch.result + 2u * tile.x], atomicLoad(&tile_count));
    atomicStore(&results[launch.result + 2u * tile.x + 1u], atomicLoad(&tile_need));
  }
}

fn source_start(index: u32) -> u32 {
  return start_of(index, launch.source_capacity, launch.source_width);
}

fn load_source(origin: u32, slot: u32) -> vec2u {
  traffic += launch.source_width;
  let at = origin + (HEADER_WORDS + slot * launch.source_width) * LANES;
  if (launch.source_width == 1u) { return unpack_entry(source[at]); }
  return vec2u(source[at], source[at + LANES]);
}

fn load_four_of_source(origin: u32, slot: u32) -> vec4u {
  let at = places_of_four(origin, slot);
  return vec4u(source[at.x], source[at.y], source[at.z], source[at.w]);
}

fn copy_each(origin: u32, first: u32, end: u32) {
  var ahead = load_source(origin, first);
  for (var slot = first; slot < end; slot++) {
    let entry = ahead;
    if (slot + 1u < end) { ahead = load_source(origin, slot + 1u); }
    place(entry);
  }
}

fn copy_membrane(mother: u32, daughter: u32, index: u32) {
  let origin = source_start(mother);
  let fate = source[origin + HEADER_KIND * LANES];
  let size = source[origin + HEADER_SIZE * LANES];
  let rule = source[origin + HEADER_BEST * LANES];
  traffic += 4u;
  var kind = fate;
  if (fate == FATE_DIVIDING) { kind = table[rule * RULE_WORDS + RULE_KIND + daughter]; }
  open(index);
  begin(kind, 0u);
  // A narrow chunk has only narrow sources.
  for (var slot = 0u; slot < size; slot = end_of_run(slot, size)) {
    if (has_four(slot, size) && place_four(load_four_of_source(origin, slot), NONE)) { continue; }
    copy_each(origin, slot, end_of_run(slot, size));
  }
  if (fate == FATE_DIVIDING) { place_products(rule, daughter); }
  set_header(HEADER_LIMIT, source[origin + HEADER_LIMIT * LANES]);
  keep_to_limits(kind, true);
  finish(kind);
}

// The copies up to and with each thread's, in two halves that take turns.
var<workgroup> sums: array<u32, 2u * TILE>;
// For each new membrane: twice its mother's thread, plus 1 for a second daughter.
var<workgroup> mothers: array<u32, 2u * TILE>;

// Threads are assigned to the new membranes, not the old ones, so that neighbouring threads write neighbouring words.
@compute @workgroup_size(TILE)
fn run_move(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
  let first = launch.first + tile.x * TILE;
  var copies = 0u;
  if (first + thread < launch.end) { copies = copies_of(source[source_start(first + thread) + HEADER_KIND * LANES]); }
  var sum = copies;
  var side = 0u;
  sums[thread] = sum;
  workgroupBarrier();
  for (var reach = 1u; reach < TILE; reach *= 2u) {
    if (thread >= reach) { sum += sums[side + thread - reach]; }
    side = TILE - side;
    sums[side + thread] = sum;
    workgroupBarrier();
  }
  if (copies > 0u) { mothers[sum - copies] = 2u * thread; }
  if (copies > 1u) { mothers[sum - 1u] = 2u * thread + 1u; }
  workgroupBarrier();

  let count = sums[side + TILE - 1u];
  for (var rank = thread; rank < count; rank += TILE) {
    copy_membrane(first + mothers[rank] / 2u, mothers[rank] % 2u, given[launch.indices + tile.x] + rank);
  }
  report(thread);
}
