// Combines one value from each lane of a block, by the fixed tree of src/numerical/engines/reduction.ts.

const SUM = 0u;
const MIN = 1u;
const MAX = 2u;

var<workgroup> lanes: array<real, 256>;
var<workgroup> sixteenths: array<real, 16>;

fn combine(how: u32, a: real, b: real) -> real {
  if (how == SUM) {
    return a + b;
  }
  return select(maximum(a, b), minimum(a, b), how == MIN);
}

fn combine_four(how: u32, a: real, b: real, c: real, d: real) -> real {
  return combine(how, combine(how, a, c), combine(how, b, d));
}

fn four_lanes(how: u32, at: u32) -> real {
  return combine_four(how, lanes[at], lanes[at + 64u], lanes[at + 128u], lanes[at + 192u]);
}

fn four_sixteenths(how: u32, at: u32) -> real {
  return combine_four(how, sixteenths[at], sixteenths[at + 4u], sixteenths[at + 8u], sixteenths[at + 12u]);
}

// Four levels of the tree follow each barrier. The two arrays take turns, so no third barrier is needed.
fn reduce(how: u32, value: real, lane: u32, result: u32) {
  lanes[lane] = value;
  workgroupBarrier();
  if (lane < 16u) {
    sixteenths[lane] = combine_four(
      how, four_lanes(how, lane), four_lanes(how, lane + 16u), four_lanes(how, lane + 32u), four_lanes(how, lane + 48u));
  }
  workgroupBarrier();
  if (lane == 0u) {
    results[result] = combine_four(
      how, four_sixteenths(how, 0u), four_sixteenths(how, 1u), four_sixteenths(how, 2u), four_sixteenths(how, 3u));
  }
}
