// One step of a thread's membrane, in one pass over its live entries, as src/active/engines/cpu/step.ts.

// The next slot behind the entries, where a product waits if no slot before it is free yet.
var<private> waiting: u32;
// The last declared of the applied rules that change the charge, plus 1.
var<private> charging: u32;
// An object of which one copy still has to go to the rule other than evolution.
var<private> taken: u32;

fn evolve(kind: u32, rule: u32, times: u32, slot: u32) {
  let at = rule * RULE_WORDS;
  if (table[at + RULE_KIND] != kind) { charging = max(charging, rule + 1u); }
  for (var pair = table[at + RULE_PRODUCTS]; pair < table[at + RULE_END]; pair += 2u) {
    let product = vec2u(table[pair], table[pair + 1u] * times);
    if (launch.width == 2u && times > NONE / table[pair + 1u]) { refuse(product.x); }
    if (placed <= slot) {
      place(product);
    } else {
      store(waiting, product);
      waiting++;
    }
  }
}

fn evolve_group(kind: u32, group: u32, entry: vec2u, slot: u32) {
  let rules = table[group + GROUP_EVOLUTIONS];
  for (var rank = 0u; rank < rules; rank++) {
    var share = entry.y;
    if (IS_DEALT && rules > 1u) { share = share_of(table[group + GROUP_WORDS], entry.y, rules, rank); }
    if (share > 0u) { evolve(kind, table[group + GROUP_WORDS + rank], share, slot); }
  }
}

fn wake_each(first: u32, end: u32) {
  var ahead = load(first);
  for (var slot = first; slot < end; slot++) {
    let entry = ahead;
    if (slot + 1u < end) { ahead = load(slot + 1u); }
    put(entry, table[row + entry.x], slot);
  }
}

// Under another charge, what was inert may have a rule.
fn wake(end: u32) {
  for (var slot = 0u; slot < end; slot = end_of_run(slot, end)) {
    if (has_four(slot, end) && place_four(load_four(slot), slot)) { continue; }
    wake_each(slot, end_of_run(slot, end));
  }
}

fn rewrite_each(kind: u32, old_row: u32, charge: u32, first: u32, end: u32) {
  // No entry is written before it is read, so the next can be on its way.
  var ahead = load(first);
  for (var slot = first; slot < end; slot++) {
    var entry = ahead;
    if (slot + 1u < end) { ahead = load(slot + 1u); }
    if (entry.x == taken) {
      taken = NONE;
      entry.y--;
      if (entry.y == 0u) { continue; }
    }
    let cell = table[old_row + entry.x];
    var next_cell = CELL_CLASS_GROUP;
    if ((cell & 1u) == 1u) {
      entry.x = cell >> CELL_PRODUCT;
      next_cell = (cell >> (CELL_PRODUCT_CLASS + 2u * charge)) & 3u;
    } else if (table[(cell >> 1u) + GROUP_EVOLUTIONS] > 0u) {
      evolve_group(kind, cell >> 1u, entry, slot);
      continue;
    }
    if (next_cell == CELL_CLASS_GROUP) { next_cell = table[row + entry.x]; }
    put(entry, next_cell, NONE);
  }
}

fn rewrite(kind: u32, charge: u32, first: u32, size: u32) {
  let old_row = table[launch.rows + kind];
  waiting = size;
  for (var slot = first; slot < size; slot = end_of_run(slot, size)) {
    if (has_four(slot, size) && rewrite_four(load_four(slot), old_row, charge)) { continue; }
    rewrite_each(kind, old_row, charge, slot, end_of_run(slot, size));
  }
  place_from(size, waiting);
}

fn dissolve() {
  for (var slot = 0u; slot < placed; slot++) {
    let entry = load(slot);
    add_to_tally(entry.x, entry.y);
  }
  set_header(HEADER_KIND, FATE_DISSOLVED);
  flags |= FLAG_IS_UNFIT;
}

fn step_membrane(index: u32) {
  open(index);
  let kind = header(HEADER_KIND);
  let size = header(HEADER_SIZE);
  let was_inert = header(HEADER_INERT);
  let was_best = header(HEADER_BEST);
  draw_key(index);
  var rule = was_best;
  let send_in = chosen_send_in(index, kind, rule);
  if (send_in != NONE) {
    rule = given[send_in_at(send_in) + SEND_IN_RULE];
  } else if (was_inert == size) {
    return;
  }

  var role = TYPE_EVOLUTION;
  var next = kind;
  taken = NONE;
  if (rule != NONE) {
    role = table[rule * RULE_WORDS + RULE_TYPE];
    if (role != TYPE_DIVISION) { next = table[rule * RULE_WORDS + RULE_KIND]; }
    if (role != TYPE_SEND_IN) { taken = table[rule * RULE_WORDS + RULE_OBJECT]; }
    if (next != kind) { charging = rule + 1u; }
    add_to_tally(launch.tally_rules + rule, 1u);
  }

  begin(next, select(0u, was_inert, next == kind));
  if (next != kind) { wake(was_inert); }
  rewrite(kind, next % 3u, was_inert, size);
  if (role == TYPE_SEND_IN) { place_products(rule, 0u); }
  if (role != TYPE_DIVISION && charging != 0u && charging != rule + 1u) {
    let end = placed;
    next = table[(charging - 1u) * RULE_WORDS + RULE_KIND];
    begin(next, 0u);
    place_from(0u, end);
  }
  keep_to_limits(next, placed > size);
  if (role == TYPE_DISSOLUTION) {
    dissolve();
    return;
  }
  set_header(HEADER_NEED, compute_need());
  if (next != kind) { add_to_tally(launch.tally_charges + 3u * kind + next % 3u, 1u); }
  if (role == TYPE_DIVISION) {
    next = FATE_DIVIDING;
    best = rule;
    flags |= FLAG_IS_UNFIT;
  }
  // Most steps of most membranes leave these as they are.
  if (next != kind) { set_header(HEADER_KIND, next); }
  if (placed != size) { set_header(HEADER_SIZE, placed); }
  if (inert != was_inert) { set_header(HEADER_INERT, inert); }
  if (best != was_best) { set_header(HEADER_BEST, best); }
}

@compute @workgroup_size(TILE)
fn run_step(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  if (launch.first + id.x < launch.end) { step_membrane(launch.first + id.x); }
  report(thread);
  flush_tally(thread);
}
