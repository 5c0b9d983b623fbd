// One step of a thread's membrane, in one pass over its live entries, as src/active/cpu/step.ts.

// Of the rules that change the charge, the last that was declared, plus 1.
var<private> charging: u32;

fn evolve(kind: u32, rule: u32, times: u32) {
  let at = rule * RULE_WORDS;
  if (table[at + RULE_KIND] != kind) { charging = max(charging, rule + 1u); }
  for (var pair = table[at + RULE_PRODUCTS]; pair < table[at + RULE_END]; pair += 2u) {
    if (launch.width == 2u && times > NONE / table[pair + 1u]) { refuse(table[pair]); }
    add(vec2u(table[pair], table[pair + 1u] * times));
  }
}

fn evolve_group(kind: u32, group: u32, entry: vec2u) {
  let rules = table[group + GROUP_EVOLUTIONS];
  for (var rank = 0u; rank < rules; rank++) {
    var share = entry.y;
    if (IS_DEALT && rules > 1u) { share = share_of(entry.x, entry.y, rules, rank); }
    if (share > 0u) { evolve(kind, table[group + GROUP_WORDS + rank], share); }
  }
}

// One copy of `other` goes to another rule.
fn rewrite(kind: u32, charge: u32, other: u32) {
  let old_row = table[launch.rows + kind];
  var taken = other;
  entry_count += live;
  // No entry is written before it is read, so the next can be on its way.
  var ahead = load(max(live, 1u) - 1u);
  for (var end = live; end > 0u; end--) {
    let slot = end - 1u;
    var entry = ahead;
    if (slot > 0u) { ahead = load(slot - 1u); }
    if (entry.x == taken) {
      taken = NONE;
      entry.y--;
    }
    let cell = table[old_row + entry.x];
    var next_cell = OUTLOOK_GROUP;
    if (entry.y > 0u && (cell & 1u) == 1u) {
      entry.x = cell >> CELL_PRODUCT;
      next_cell = (cell >> (CELL_OUTLOOK + 2u * charge)) & 3u;
    } else if (entry.y == 0u || table[(cell >> 1u) + GROUP_EVOLUTIONS] > 0u) {
      remove(slot);
      if (entry.y > 0u) { evolve_group(kind, cell >> 1u, entry); }
      continue;
    }
    if (next_cell == OUTLOOK_GROUP) { next_cell = table[row + entry.x]; }
    replace(slot, entry, next_cell);
  }
}

fn dissolve() {
  for (var rank = 0u; rank < live + inert; rank++) {
    let entry = load(slot_of(rank, live, launch.capacity));
    add_to_tally(entry.x, entry.y);
  }
  entry_count += (live + inert) / 2u;
  set_header(HEADER_KIND, FATE_DISSOLVED);
  flags |= FLAG_IS_UNFIT;
}

fn step_membrane(index: u32) {
  open(index);
  read_sizes();
  let kind = header(HEADER_KIND);
  let was_live = live;
  let was_inert = inert;
  let was_best = header(HEADER_BEST);
  draw_key(index);
  var rule = was_best;
  let wish = granted_wish(index, kind, rule);
  if (wish != NONE) {
    rule = given[wish_at(wish) + WISH_RULE];
  } else if (live == 0u) {
    return;
  }

  var role = TYPE_EVOLUTION;
  var next = kind;
  var taken = NONE;
  if (rule != NONE) {
    role = table[rule * RULE_WORDS + RULE_TYPE];
    if (role != TYPE_DIVISION) { next = table[rule * RULE_WORDS + RULE_KIND]; }
    if (role != TYPE_SEND_IN) { taken = table[rule * RULE_WORDS + RULE_OBJECT]; }
    if (next != kind) { charging = rule + 1u; }
    add_to_tally(launch.tally_rules + rule, 1u);
  }

  begin(next);
  rewrite(kind, next % 3u, taken);
  if (next != kind) {
    wake(was_inert);
    entry_count += was_inert;
  }
  if (role == TYPE_SEND_IN) { add_products(rule, 0u); }
  if (role != TYPE_DIVISION && charging != 0u && charging != rule + 1u) {
    next = table[(charging - 1u) * RULE_WORDS + RULE_KIND];
    begin(next);
    review();
    wake(inert);
  }
  keep_to_limits(next, live + inert > was_live + was_inert);
  if (role == TYPE_DISSOLUTION) {
    dissolve();
    return;
  }
  set_header(HEADER_NEED, take_stock());
  if (next != kind) { add_to_tally(launch.tally_charges + 3u * kind + next % 3u, 1u); }
  if (role == TYPE_DIVISION) {
    next = FATE_DIVIDING;
    best = rule;
    flags |= FLAG_IS_UNFIT;
  }
  // Most steps of most membranes leave these as they are.
  if (next != kind) { set_header(HEADER_KIND, next); }
  if (live != was_live) { set_header(HEADER_LIVE, live); }
  if (inert != was_inert) { set_header(HEADER_INERT, inert); }
  if (best != was_best) { set_header(HEADER_BEST, best); }
}

@compute @workgroup_size(TILE)
fn run_step(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  if (launch.first + id.x < launch.end) { step_membrane(launch.first + id.x); }
  report(thread);
  flush_tally(thread);
}
