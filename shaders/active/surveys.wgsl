// The kernels that look at membranes between two steps.

@compute @workgroup_size(TILE)
fn run_select(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = launch.first + id.x;
  if (index < launch.end) {
    open(index);
    let kind = header(HEADER_KIND);
    let known = header(HEADER_INERT);
    var end = header(HEADER_SIZE);
    if (IS_DEALT) { end = merge(known, end); }
    draw_key(index);
    is_drawing = true;
    begin(kind, known);
    place_from(known, end);
    finish(kind);
  }
  report(thread);
}

@compute @workgroup_size(TILE)
fn run_demand(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = launch.first + id.x;
  if (index < launch.end) {
    open(index);
    draw_key(index);
    let send_in = chosen_send_in(index, header(HEADER_KIND), header(HEADER_BEST));
    let segment = (launch.position + index - given[GIVEN_ORIGIN]) / given[GIVEN_SEGMENT];
    if (send_in != NONE) { add_to_tally(segment * given[GIVEN_SEND_INS] + send_in, 1u); }
  }
  workgroupBarrier();
  flush_tally(thread);
}

@compute @workgroup_size(TILE)
fn run_choices(@builtin(global_invocation_id) id: vec3u) {
  if (launch.first + id.x >= launch.end) { return; }
  open(launch.first + id.x);
  atomicStore(&results[launch.result + 2u * id.x], header(HEADER_KIND));
  atomicStore(&results[launch.result + 2u * id.x + 1u], header(HEADER_BEST));
}

var<workgroup> group_hash: array<atomic<u32>, 2>;

// As src/active/model/hashes.ts.
@compute @workgroup_size(TILE)
fn run_hash(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = launch.first + id.x;
  if (index < launch.end) {
    open(index);
    var contents = vec2u();
    let size = header(HEADER_SIZE);
    for (var slot = 0u; slot < size; slot++) {
      let entry = load(slot);
      let weight = vec2u(scramble(entry.x ^ SALT_LOW) | 1u, scramble(entry.x ^ SALT_HIGH));
      let product = weight * entry.y;
      contents += product + vec2u(0u, high_product(weight.x, entry.y) + u32(contents.x > ~product.x));
    }
    let hash = threefry(contents, vec2u(launch.position + index, header(HEADER_KIND)));
    atomicAdd(&group_hash[0], hash.x);
    atomicAdd(&group_hash[1], hash.y);
  }
  // The hash takes its place in the results.
  traffic = 0u;
  report(thread);
  if (thread < 2u) { atomicAdd(&results[launch.result + 1u + thread], atomicLoad(&group_hash[thread])); }
}
