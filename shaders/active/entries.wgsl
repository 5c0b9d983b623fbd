// The entries of a thread's membrane, rewritten in place, as src/active/engines/cpu/entries.ts. An entry is (object, count).

// Where the membrane's header begins.
var<private> start: u32;
// Entries before `inert` have no rule, and those before `placed` are done.
var<private> inert: u32;
var<private> placed: u32;
var<private> row: u32;
var<private> best: u32;
var<private> growth: u32;
// The largest count among the entries that have a rule.
var<private> largest: u32;
// Whether `best` is drawn at random.
var<private> is_drawing: bool;

fn open(index: u32) {
  start = start_of(index, launch.capacity, launch.width);
}

fn header(word: u32) -> u32 {
  traffic++;
  return state[start + word * LANES];
}

fn set_header(word: u32, value: u32) {
  traffic++;
  state[start + word * LANES] = value;
}

fn unpack_entry(word: u32) -> vec2u {
  return vec2u(word >> launch.count_bits, word & launch.count_mask);
}

fn load(slot: u32) -> vec2u {
  traffic += launch.width;
  let at = start + (HEADER_WORDS + slot * launch.width) * LANES;
  if (launch.width == 1u) { return unpack_entry(state[at]); }
  return vec2u(state[at], state[at + LANES]);
}

fn store(slot: u32, entry: vec2u) {
  traffic += launch.width;
  let at = start + (HEADER_WORDS + slot * launch.width) * LANES;
  if (launch.width == 1u) {
    state[at] = (entry.x << launch.count_bits) | entry.y;
  } else {
    state[at] = entry.x;
    state[at + LANES] = entry.y;
  }
}

// Entries are now placed for this kind, after so many that are known to be inert.
fn begin(kind: u32, known: u32) {
  row = table[launch.rows + kind];
  inert = known;
  placed = known;
  best = NONE;
  growth = 0u;
  largest = 0u;
}

// The rule that comes first in the random order, unless that is an evolution.
fn draw_from(group: u32) -> u32 {
  let others = group + GROUP_WORDS + table[group + GROUP_EVOLUTIONS];
  var lowest = group + GROUP_WORDS;
  for (var at = lowest + 1u; at < others + table[group + GROUP_OTHERS]; at++) {
    if (priority_of(table[at]) < priority_of(table[lowest])) { lowest = at; }
  }
  return select(table[lowest], NONE, lowest < others);
}

fn note_group(group: u32) {
  growth = min(growth + table[group + GROUP_GROWTH], MOST_NEED);
  if (!IS_RANDOM) {
    best = min(best, table[group + GROUP_FIRST]);
  } else if (is_drawing) {
    let rule = draw_from(group);
    if (rule != NONE && (best == NONE || priority_of(rule) < priority_of(best))) { best = rule; }
  }
}

// `cell` is the entry's own, or for a plain one any odd number. `home` is a slot that holds just this entry already.
fn put(entry: vec2u, cell: u32, home: u32) {
  var slot = placed;
  if (cell == 0u) {
    if (inert < placed) { store(placed, load(inert)); }
    slot = inert;
    inert++;
  } else {
    largest = max(largest, entry.y);
    if ((cell & 1u) == 0u) { note_group(cell >> 1u); }
  }
  if (slot != home) { store(slot, entry); }
  placed++;
}

fn place(entry: vec2u) {
  put(entry, table[row + entry.x], NONE);
}

fn place_from(first: u32, end: u32) {
  for (var slot = first; slot < end; slot++) { place(load(slot)); }
}

fn place_products(rule: u32, daughter: u32) {
  let at = rule * RULE_WORDS + daughter;
  for (var pair = table[at + RULE_PRODUCTS]; pair < table[at + RULE_END]; pair += 2u) {
    place(vec2u(table[pair], table[pair + 1u]));
  }
}

fn refuse(object: u32) {
  flags |= FLAG_IS_PAST_LIMIT;
  atomicMax(&results[launch.result + STATUS_OBJECT], object);
}

// Sorts by object. A heap sort needs no memory beyond the membrane's own entries.
fn sort(first: u32, end: u32) {
  var size = end - first;
  for (var unheaped = size / 2u; size > 1u;) {
    var hole = 0u;
    var entry: vec2u;
    if (unheaped > 0u) {
      unheaped--;
      hole = unheaped;
      entry = load(first + hole);
    } else {
      size--;
      entry = load(first + size);
      store(first + size, load(first));
    }
    for (var child = 2u * hole + 1u; child < size; child = 2u * hole + 1u) {
      if (child + 1u < size && load(first + child + 1u).x > load(first + child).x) { child++; }
      let larger = load(first + child);
      if (larger.x <= entry.x) { break; }
      store(first + hole, larger);
      hole = child;
    }
    store(first + hole, entry);
  }
}

// Leaves one entry for each object, among those from `first` on. They are still to be placed. Gives their end.
fn merge(first: u32, end: u32) -> u32 {
  sort(first, end);
  let most = select(NONE, launch.count_mask, launch.width == 1u);
  var next = first;
  var last = vec2u(NONE, 0u);
  for (var slot = first; slot < end; slot++) {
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
  return next;
}

fn total_is_past_limit() -> bool {
  var total = 0u;
  for (var slot = 0u; slot < placed; slot++) {
    let count = load(slot).y;
    if (total > ~count) { return true; }
    total += count;
  }
  return false;
}

// The limit is on an object's count, so entries that might pass it together are merged at once.
fn keep_to_limits(kind: u32, has_grown: bool) {
  if (launch.width == 1u && placed > MOST_NARROW_ENTRIES) { flags |= FLAG_WANTS_WIDE; }
  let is_long = has_grown && placed > header(HEADER_LIMIT);
  if (!is_long && !(launch.width == 2u && total_is_past_limit())) { return; }
  let end = merge(0u, placed);
  begin(kind, 0u);
  place_from(0u, end);
  set_header(HEADER_LIMIT, 2u * end + 8u);
}

// Gives the membrane's need, once all entries are placed.
fn compute_need() -> u32 {
  let need = min(placed + growth + launch.spare, MOST_NEED);
  if (inert < placed) { flags |= FLAG_IS_LIVE; }
  if (need > launch.capacity) { flags |= FLAG_IS_UNFIT; }
  if (largest > launch.narrow_count && launch.width == 1u) { flags |= FLAG_WANTS_WIDE; }
  return need;
}

fn finish(kind: u32) {
  set_header(HEADER_KIND, kind);
  set_header(HEADER_SIZE, placed);
  set_header(HEADER_INERT, inert);
  set_header(HEADER_BEST, best);
  set_header(HEADER_NEED, compute_need());
}
