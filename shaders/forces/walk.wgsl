// A thread for each target walks the tree. Where the device can ask a warp, its threads go together: down wherever any
// must, and each takes in only what its own walk would. So a target's bits do not depend on its company.

struct Launch {
  first: u32,
  count: u32,
  // The place in the index where the targets are listed, or 0.
  order: u32,
  root: u32,
  wave_count: u32,
  // A pull goes to `results`, with its parts so far apart.
  result: u32,
  stride: u32,
  // With more than 0, each target has a warp, in which so many threads walk it. Each has its own strictness.
  levels: u32,
  // {{levels}}
  zero: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> loose: array<u32>;
@group(0) @binding(2) var<storage, read_write> index: array<u32>;
@group(0) @binding(3) var<storage, read> links: array<vec4u>;
@group(0) @binding(4) var<storage, read> nodes: array<Pack>;
@group(0) @binding(5) var<storage, read> bodies: array<Pack>;
@group(0) @binding(6) var<storage, read> ids: array<u32>;
@group(0) @binding(7) var<storage, read> waves: array<Pack>;
@group(0) @binding(8) var<storage, read_write> results: array<real>;

// {{declarations}}

fn strictness_at(level: u32) -> vec2<real> {
  var words = vec4u();
  // {{strictness}}
  return vec2<real>(real_from(words.x, words.y), real_from(words.z, words.w));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  var rank = launch.first + thread.x;
  var level = 0u;
  if (launch.levels > 0u) {
    level = rank % WARP;
    rank /= WARP;
  }
  // No thread may leave before the walk ends, since the others ask it.
  var own = min(rank, launch.count - 1u);
  if (launch.order != 0u) { own = index[launch.order + own]; }
  let is_live = (rank < launch.count) & (level < max(1u, launch.levels)) & (id_of(own) != NOWHERE);
  let here = loose_body(own);
  let id = id_of(own);
  let strictness = strictness_at(level);

  // The node that this thread's own walk would visit next.
  var due = select(NOWHERE, launch.root, is_live);
  var resume = NOWHERE;
  var has_met = false;
  for (var node = launch.root; node != NOWHERE;) {
    let link = links[node];
    resume = select(resume, link.x, node >= launch.root);
    let next = select(link.x, resume, link.x == NOWHERE);
    let way = way_to(here, four_of_nodes(node * NODE_FOURS));
    let is_far = accepts(way, strictness, node).x != 0.0;
    let opens = (due == node) & !is_far;
    if ((due == node) & is_far) { take_in(pull_of_node(way, node)); }
    due = select(due, select(next, link.y, opens & (link.y != 0u)), due == node);
    node = next;
    if (!any_opens(opens)) { continue; }
    if (link.y != 0u) {
      node = link.y;
    } else if (opens) {
      for (var source = link.z; source < link.w; source++) {
        let body = four_of_bodies(source);
        let pull = pull_of_body(way_to(here, body), body);
        var is_self = false;
        if (IS_MUTUAL == 1u) { is_self = ids[source] == id; }
        has_met = has_met | is_self;
        if (!is_self) { take_in(pull); }
      }
    }
  }
  if (!is_live) { return; }
  // {{waves}}
  let pull = finished(sums + losses, here, real(has_met));
  let at = launch.result + own * max(1u, launch.levels) + level;
  results[at] = pull.x;
  results[at + launch.stride] = pull.y;
  results[at + 2u * launch.stride] = pull.z;
  results[at + 3u * launch.stride] = pull.w;
  // {{check}}
}
