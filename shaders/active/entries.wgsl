// The entries of a thread's membrane, rewritten in place, as src/active/cpu/entries.ts. An entry is (object, count).

// Of the membrane's header.
var<private> start: u32;
var<private> live: u32;
var<private> inert: u32;
var<private> row: u32;
var<private> best: u32;
var<private> growth: u32;
// Of the live counts.
var<private> largest: u32;
// Whether `best` is drawn by lot.
var<private> is_drawing: bool;

fn open(index: u32) {
  start = start_of(index, launch.capacity, launch.width);
}

fn header(word: u32) -> u32 {
  return state[start + word * LANES];
}

fn set_header(word: u32, value: u32) {
  state[start + word * LANES] = value;
}

fn unpack_entry(word: u32) -> vec2u {
  return vec2u(word >> launch.count_bits, word & launch.count_mask);
}

fn load(slot: u32) -> vec2u {
  let at = start + (HEADER_WORDS + slot * launch.width) * LANES;
  if (launch.width == 1u) { return unpack_entry(state[at]); }
  return vec2u(state[at], state[at + LANES]);
}

fn store(slot: u32, entry: vec2u) {
  let at = start + (HEADER_WORDS + slot * launch.width) * LANES;
  if (launch.width == 1u) {
    state[at] = (entry.x << launch.count_bits) | entry.y;
  } else {
    state[at] = entry.x;
    state[at + LANES] = entry.y;
  }
}

// Of a membrane's entries, the live ones first.
fn slot_of(rank: u32, live_count: u32, capacity: u32) -> u32 {
  return select(capacity - 1u - (rank - live_count), rank, rank < live_count);
}

fn read_sizes() {
  live = header(HEADER_LIVE);
  inert = header(HEADER_INERT);
}

// Entries are now sorted by the rules of this kind, and none has been seen yet.
fn begin(kind: u32) {
  row = table[launch.rows + kind];
  best = NONE;
  growth = 0u;
  largest = 0u;
}

// The rule with the lowest lot, unless that is an evolution.
fn draw_from(group: u32) -> u32 {
  let others = group + GROUP_WORDS + table[group + GROUP_EVOLUTIONS];
  var lowest = group + GROUP_WORDS;
  for (var at = lowest + 1u; at < others + table[group + GROUP_OTHERS]; at++) {
    if (lot_of(table[at]) < lot_of(table[lowest])) { lowest = at; }
  }
  return select(table[lowest], NONE, lowest < others);
}

fn foresee(group: u32) {
  growth = min(growth + table[group + GROUP_GROWTH], MOST_NEED);
  if (!IS_RANDOM) {
    best = min(best, table[group + GROUP_FIRST]);
  } else if (is_drawing) {
    let rule = draw_from(group);
    if (rule != NONE && (best == NONE || lot_of(rule) < lot_of(best))) { best = rule; }
  }
}

// Of a live entry. `cell` is its own, or for a plain one any odd number.
fn see(entry: vec2u, cell: u32) {
  largest = max(largest, entry.y);
  if ((cell & 1u) == 0u) { foresee(cell >> 1u); }
}

fn add(entry: vec2u) {
  let cell = table[row + entry.x];
  var slot = live;
  if (cell == 0u) {
    inert++;
    slot = launch.capacity - inert;
  } else {
    live++;
    see(entry, cell);
  }
  store(slot, entry);
}

// The last live entry fills the gap. So a pass goes from the last to the first, and meets each entry once.
fn remove(slot: u32) {
  live--;
  if (slot < live) { store(slot, load(live)); }
}

fn replace(slot: u32, entry: vec2u, cell: u32) {
  var place = slot;
  if (cell == 0u) {
    remove(slot);
    inert++;
    place = launch.capacity - inert;
  } else {
    see(entry, cell);
  }
  store(place, entry);
}

fn add_products(rule: u32, daughter: u32) {
  let at = rule * RULE_WORDS + daughter;
  for (var pair = table[at + RULE_PRODUCTS]; pair < table[at + RULE_END]; pair += 2u) {
    add(vec2u(table[pair], table[pair + 1u]));
  }
}

// Sees all live entries anew.
fn review() {
  for (var end = live; end > 0u; end--) {
    let entry = load(end - 1u);
    replace(end - 1u, entry, table[row + entry.x]);
  }
}

// Under another charge, the first so many that were inert may have a rule.
fn wake(count: u32) {
  for (var slot = launch.capacity - count; slot < launch.capacity; slot++) {
    let entry = load(slot);
    let cell = table[row + entry.x];
    if (cell == 0u) { continue; }
    let top = launch.capacity - inert;
    if (top < slot) { store(slot, load(top)); }
    inert--;
    store(live, entry);
    live++;
    see(entry, cell);
  }
}

fn refuse(object: u32) {
  flags |= FLAG_IS_PAST_LIMIT;
  atomicMax(&results[launch.result + STATUS_OBJECT], object);
}

// A heap sort of the live entries by object, since a thread has no room but its own slots.
fn sort() {
  var size = live;
  for (var unheaped = size / 2u; size > 1u;) {
    var hole = 0u;
    var entry: vec2u;
    if (unheaped > 0u) {
      unheaped--;
      hole = unheaped;
      entry = load(hole);
    } else {
      size--;
      entry = load(size);
      store(size, load(0u));
    }
    for (var child = 2u * hole + 1u; child < size; child = 2u * hole + 1u) {
      if (child + 1u < size && load(child + 1u).x > load(child).x) { child++; }
      let larger = load(child);
      if (larger.x <= entry.x) { break; }
      store(hole, larger);
      hole = child;
    }
    store(hole, entry);
  }
}

// Leaves one live entry for each object. They are still to be reviewed.
fn merge() {
  sort();
  let most = select(NONE, launch.count_mask, launch.width == 1u);
  var next = 0u;
  var last = vec2u(NONE, 0u);
  for (var slot = 0u; slot < live; slot++) {
    let entry = load(slot);
    if (entry.x == last.x && entry.y <= most - last.y) {
      last.y += entry.y;
    } else {
      if (entry.x == last.x) {
        if (launch.width == 1u) { flags |= FLAG_WANTS_WIDE; } else { refuse(entry.x); }
      }
      last = entry;
      next++;
    }
    store(next - 1u, last);
  }
  live = next;
}

fn total_is_past_limit() -> bool {
  var total = 0u;
  for (var rank = 0u; rank < live + inert; rank++) {
    let count = load(slot_of(rank, live, launch.capacity)).y;
    if (total > ~count) { return true; }
    total += count;
  }
  return false;
}

// The limit is on an object's count, so entries that might pass it together are merged at once.
fn keep_to_limits(kind: u32, has_grown: bool) {
  if (launch.width == 1u && live + inert > MOST_NARROW_ENTRIES) { flags |= FLAG_WANTS_WIDE; }
  let is_long = has_grown && live + inert > header(HEADER_LIMIT);
  if (!is_long && !(launch.width == 2u && total_is_past_limit())) { return; }
  for (; inert > 0u; inert--) {
    store(live, load(launch.capacity - inert));
    live++;
  }
  merge();
  begin(kind);
  review();
  set_header(HEADER_LIMIT, 2u * (live + inert) + 8u);
}

// Gives the membrane's need, once all entries have been seen.
fn take_stock() -> u32 {
  let need = min(live + inert + growth + launch.spare, MOST_NEED);
  if (live > 0u) { flags |= FLAG_IS_LIVE; }
  if (need > launch.capacity) { flags |= FLAG_IS_UNFIT; }
  if (largest > launch.narrow_count && launch.width == 1u) { flags |= FLAG_WANTS_WIDE; }
  return need;
}

fn finish(kind: u32) {
  set_header(HEADER_KIND, kind);
  set_header(HEADER_LIVE, live);
  set_header(HEADER_INERT, inert);
  set_header(HEADER_BEST, best);
  set_header(HEADER_NEED, take_stock());
}
