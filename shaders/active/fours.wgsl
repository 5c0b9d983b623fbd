// Narrow entries, four at a time. A thread that waits for each word in turn leaves the memory idle, and most
// neighbouring entries are alike: all inert, or all plain. Any other four go one by one.

fn has_four(slot: u32, end: u32) -> bool {
  return launch.width == 1u && slot + 4u <= end;
}

// The end of the entries from `slot` on that are handled together: four narrow ones, or else all the rest.
fn end_of_run(slot: u32, end: u32) -> u32 {
  return select(end, slot + 4u, has_four(slot, end));
}

// Every caller reads or writes them.
fn places_of_four(origin: u32, slot: u32) -> vec4u {
  traffic += 4u;
  return origin + (HEADER_WORDS + slot + vec4u(0u, 1u, 2u, 3u)) * LANES;
}

fn load_four(slot: u32) -> vec4u {
  let at = places_of_four(start, slot);
  return vec4u(state[at.x], state[at.y], state[at.z], state[at.w]);
}

fn store_four(slot: u32, words: vec4u) {
  let at = places_of_four(start, slot);
  state[at.x] = words.x;
  state[at.y] = words.y;
  state[at.z] = words.z;
  state[at.w] = words.w;
}

fn counts_of(words: vec4u) -> vec4u {
  return words & vec4u(launch.count_mask);
}

fn cells_of(words: vec4u, in_row: u32) -> vec4u {
  let at = in_row + (words >> vec4u(launch.count_bits));
  return vec4u(table[at.x], table[at.y], table[at.z], table[at.w]);
}

fn are_plain(cells: vec4u) -> bool {
  return (cells.x & cells.y & cells.z & cells.w & 1u) == 1u;
}

// As `put`, if the four are alike. Gives whether they were.
fn put_four(words: vec4u, all_inert: bool, all_plain: bool, home: u32) -> bool {
  var slot = placed;
  if (all_inert) {
    let moved = min(4u, placed - inert);
    for (var rank = 0u; rank < moved; rank++) { store(placed + 4u - moved + rank, load(inert + rank)); }
    slot = inert;
    inert += 4u;
  } else if (all_plain) {
    let counts = counts_of(words);
    largest = max(max(largest, counts.x), max(counts.y, max(counts.z, counts.w)));
  } else {
    return false;
  }
  if (slot != home) { store_four(slot, words); }
  placed += 4u;
  return true;
}

fn place_four(words: vec4u, home: u32) -> bool {
  let cells = cells_of(words, row);
  return put_four(words, all(cells == vec4u()), are_plain(cells), home);
}

// Applies their evolutions and places the products. No other rule takes from a plain entry.
fn rewrite_four(words: vec4u, old_row: u32, charge: u32) -> bool {
  let cells = cells_of(words, old_row);
  if (!are_plain(cells)) { return false; }
  let products = ((cells >> vec4u(CELL_PRODUCT)) << vec4u(launch.count_bits)) | counts_of(words);
  let classes = (cells >> vec4u(CELL_PRODUCT_CLASS + 2u * charge)) & vec4u(3u);
  return put_four(products, all(classes == vec4u(CELL_CLASS_INERT)), all(classes == vec4u(CELL_CLASS_PLAIN)), NONE);
}
