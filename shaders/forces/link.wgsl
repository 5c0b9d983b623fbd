// Finds the nodes of the branches, as src/numerical/forces/branches.ts does. Each body counts the nodes that begin with it.
// After a scan of those counts it writes their links, which so come in the order of a walk.

struct Launch {
  first: u32,
  // Places in the index: the buckets' starts, and for each body its key, its bucket and its first node.
  starts: u32,
  keys: u32,
  buckets: u32,
  first_nodes: u32,
  branch_count: u32,
  result: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> index: array<u32>;
@group(0) @binding(2) var<storage, read_write> counts: array<u32>;
@group(0) @binding(3) var<storage, read_write> links: array<vec4u>;
@group(0) @binding(4) var<storage, read> nodes: array<u32>;
@group(0) @binding(5) var<storage, read_write> results: array<u32>;

// {{declarations}}

fn start_of(branch: u32) -> u32 {
  return index[launch.starts + (branch << BUCKET_BITS)];
}

// The first body among these whose key is at least this.
fn first_from(key: u32, first: u32, end: u32) -> u32 {
  var low = first;
  for (var high = end; low < high;) {
    let middle = low + (high - low) / 2u;
    let is_lower = index[launch.keys + middle] < key;
    low = select(low, middle + 1u, is_lower);
    high = select(middle, high, is_lower);
  }
  return low;
}

// Gives how many nodes begin with the body.
fn descend(body: u32, writes: bool) -> u32 {
  let branch = index[launch.buckets + body] >> BUCKET_BITS;
  let branch_end = start_of(branch + 1u);
  let key = index[launch.keys + body];
  var first = start_of(branch);
  var end = branch_end;
  var count = 0u;
  for (;;) {
    let differing = index[launch.keys + first] ^ index[launch.keys + end - 1u];
    let is_leaf = (end - first <= LEAF_SIZE) | (differing == 0u);
    if (first == body) {
      if (writes) {
        let node = index[launch.first_nodes + body] + count;
        let next = select(index[launch.first_nodes + end], NOWHERE, end == branch_end);
        links[node] = vec4u(next, select(node + 1u, 0u, is_leaf), first, end);
      }
      count++;
    }
    if (is_leaf) { break; }
    var shift = 0u;
    for (; (differing >> shift) > 7u;) { shift += 3u; }
    first = first_from((key >> shift) << shift, first, body);
    end = first_from(((key >> shift) + 1u) << shift, body, end);
  }
  return count;
}

@compute @workgroup_size(256)
fn count(@builtin(global_invocation_id) thread: vec3u) {
  let body = launch.first + thread.x;
  if (body < start_of(launch.branch_count)) { counts[body] = descend(body, false); }
}

@compute @workgroup_size(1)
fn report() {
  let body_count = start_of(launch.branch_count);
  results[launch.result] = body_count;
  results[launch.result + 1u] = index[launch.first_nodes + body_count];
}

@compute @workgroup_size(256)
fn link(@builtin(global_invocation_id) thread: vec3u) {
  let body = launch.first + thread.x;
  if (body >= start_of(launch.branch_count)) { return; }
  if (index[launch.first_nodes + body] < index[launch.first_nodes + body + 1u]) { let written = descend(body, true); }
}

// The results are each branch's first node, and then the links of those, and then the nodes.
@compute @workgroup_size(256)
fn roots(@builtin(global_invocation_id) thread: vec3u) {
  let branch = launch.first + thread.x;
  if (branch >= launch.branch_count) { return; }
  let node = select(NOWHERE, index[launch.first_nodes + start_of(branch)], start_of(branch) < start_of(branch + 1u));
  results[launch.result + branch] = node;
  if (node == NOWHERE) { return; }
  let own = links[node];
  let at = launch.result + launch.branch_count + 4u * branch;
  results[at] = own.x;
  results[at + 1u] = own.y;
  results[at + 2u] = own.z;
  results[at + 3u] = own.w;
  for (var word = 0u; word < NODE_WORDS; word++) {
    results[launch.result + 5u * launch.branch_count + branch * NODE_WORDS + word] = nodes[node * NODE_WORDS + word];
  }
}
