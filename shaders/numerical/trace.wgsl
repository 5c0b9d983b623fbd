// Copies the values of the traced replicas out of a chunk, a word at a time.

struct Launch {
  count: u32,
  result_offset: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read_write> state: array<u32>;
@group(0) @binding(3) var<storage, read_write> results: array<u32>;
@group(0) @binding(4) var<storage, read> positions: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  if (thread.x < launch.count) {
    results[launch.result_offset + thread.x] = state[positions[thread.x]];
  }
}
