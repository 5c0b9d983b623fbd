// Hands the host the values at the indices that it gives.

struct Launch {
  first: u32,
  end: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> source: array<Bits>;
@group(0) @binding(2) var<storage, read> given: array<u32>;
@group(0) @binding(3) var<storage, read_write> results: array<Bits>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let rank = launch.first + thread.x;
  if (rank < launch.end) { results[rank] = source[given[rank]]; }
}
