// A thread for each node works out its centre, its size and its moments, as src/numerical/forces/moments.ts does.

struct Launch {
  first_node: u32,
  node_count: u32,
  zero: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> links: array<vec4u>;
@group(0) @binding(2) var<storage, read> bodies: array<Pack>;
@group(0) @binding(3) var<storage, read_write> nodes: array<real>;

// {{declarations}}

fn square_of(arm: vec4<real>) -> real {
  return arm.x * arm.x + arm.y * arm.y + arm.z * arm.z;
}

fn reach_of(radius: real, base: real) -> real {
  var reach = radius * radius;
  var root = base;
  for (var bit = 1u << (ROOT_BITS - 1u); bit > 0u; bit >>= 1u) {
    root = sqrt(root);
    if ((ROOT_STEPS & bit) != 0u) { reach *= root; }
  }
  return select(real(), reach, radius > 0.0);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let node = launch.first_node + thread.x;
  if (node >= launch.node_count) { return; }
  let first = links[node].z;
  let end = links[node].w;
  var centre = four_of_bodies(first);
  var weight = real();
  for (var rank = first; rank < end; rank++) {
    let body = four_of_bodies(rank);
    weight += abs(body.w);
    centre += (body - centre) * (abs(body.w) / weight);
  }
  var largest = real();
  for (var rank = first; rank < end; rank++) {
    let square = square_of(four_of_bodies(rank) - centre);
    largest = select(largest, square, square > largest);
  }
  let radius = sqrt(largest);
  let scale = select(real(), divide(real(1.0), radius), radius > 0.0);
  var spread = real();
  var lost = real();
  // {{zeros}}
  for (var rank = first; rank < end; rank++) {
    let body = four_of_bodies(rank);
    let arm = (body - centre) * scale;
    let square = square_of(arm);
    let term_0 = body.w;
    spread += abs(term_0) * (square * square);
    let total = kept(sum_0 + term_0);
    lost += kept(term_0 - kept(total - sum_0));
    sum_0 = total;
    // {{terms}}
  }
  sum_0 += lost;

  let root = sqrt(spread);
  let is_group = (end - first >= FEWEST_GROUPED) & (weight <= heaviest()) & is_finite(root);
  let at = node * STRIDE;
  nodes[at] = centre.x;
  nodes[at + 1u] = centre.y;
  nodes[at + 2u] = centre.z;
  nodes[at + REACH] = select(infinity(), reach_of(radius, divide(root, radius)), is_group);
  nodes[at + POTENTIAL_REACH] = reach_of(radius, divide(root, sqrt(radius)));
  nodes[at + RADIUS] = radius;
  nodes[at + WEIGHT] = weight;
  nodes[at + SPREAD] = spread;
  // {{moments}}
}
