// Sums in 64 bits. Millions of threads count the same few things, so each workgroup first gathers its own.

const CACHED = 4u * TILE;

// Each slot holds a tally's index plus 1, or 0 while it is free, and the sum for that index.
var<workgroup> cached_indices: array<atomic<u32>, CACHED>;
var<workgroup> cached_sums: array<atomic<u32>, CACHED>;

fn add_to_memory(index: u32, count: u32) {
  if (atomicAdd(&tally[2u * index], count) > ~count) { atomicAdd(&tally[2u * index + 1u], 1u); }
}

fn add_to_tally(index: u32, count: u32) {
  let slot = scramble(index) % CACHED;
  var owner = atomicLoad(&cached_indices[slot]);
  if (owner == 0u) {
    let claim = atomicCompareExchangeWeak(&cached_indices[slot], 0u, index + 1u);
    owner = select(claim.old_value, index + 1u, claim.exchanged);
  }
  if (owner != index + 1u) {
    add_to_memory(index, count);
  } else if (atomicAdd(&cached_sums[slot], count) > ~count) {
    atomicAdd(&tally[2u * index + 1u], 1u);
  }
}

fn flush_slot(slot: u32) {
  let owner = atomicLoad(&cached_indices[slot]);
  if (owner != 0u) { add_to_memory(owner - 1u, atomicLoad(&cached_sums[slot])); }
}

// All threads of a workgroup call it, after a barrier.
fn flush_tally(thread: u32) {
  flush_slot(thread);
  flush_slot(thread + TILE);
  flush_slot(thread + 2u * TILE);
  flush_slot(thread + 3u * TILE);
}

// Lists the sums that are not 0 behind their number, and clears them.
@compute @workgroup_size(TILE)
fn run_collect(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= launch.end) { return; }
  let low = atomicLoad(&tally[2u * id.x]);
  let high = atomicLoad(&tally[2u * id.x + 1u]);
  if ((low | high) == 0u) { return; }
  let at = launch.result + 1u + 3u * atomicAdd(&results[launch.result], 1u);
  atomicStore(&results[at], id.x);
  atomicStore(&results[at + 1u], low);
  atomicStore(&results[at + 2u], high);
  atomicStore(&tally[2u * id.x], 0u);
  atomicStore(&tally[2u * id.x + 1u], 0u);
}
