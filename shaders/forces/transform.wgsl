// A thread for each span of bodies and each wave sums their masses times its cosine and its sine.

struct Launch {
  first: u32,
  count: u32,
  // A place in `given`, of each span's first body and its end.
  spans: u32,
  first_wave: u32,
  wave_count: u32,
  result: u32,
  zero: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> bodies: array<Pack>;
@group(0) @binding(2) var<storage, read> waves: array<Pack>;
@group(0) @binding(3) var<storage, read> given: array<u32>;
@group(0) @binding(4) var<storage, read_write> results: array<real>;

// {{declarations}}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let item = launch.first + thread.x;
  if (item >= launch.count) { return; }
  let span = launch.spans + 2u * (item / launch.wave_count);
  let turns = four_of_waves(2u * (launch.first_wave + item % launch.wave_count));
  let end = given[span + 1u];
  for (var body = given[span]; body < end; body++) { take_in(transformed(four_of_bodies(body), turns)); }
  let totals = sums + losses;
  results[launch.result + 2u * item] = totals.x;
  results[launch.result + 2u * item + 1u] = totals.y;
}
