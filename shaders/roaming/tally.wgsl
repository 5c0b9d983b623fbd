// Tallies one output over all rows. A sum is exact, as in src/numerical/roaming/tally.ts, so no order of the atomics shows.
// Its results are the digits of the positive values, those of the negative ones, and a word for what is not finite.
// Of a least or a largest value, each workgroup gives its own.

struct Launch {
  first: u32,
  length: u32,
  is_least: u32,
  result: u32,
  zero: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> outputs: array<real>;
@group(0) @binding(2) var<storage, read_write> results: array<atomic<u32>>;

const DIGITS = 67u;
const NOT_FINITE = 134u;

var<workgroup> digits: array<atomic<u32>, 135>;
var<workgroup> extremes: array<real, 256>;

fn add_here(first: u32, value: u32) {
  var digit = first;
  for (var rest = value; rest != 0u; digit++) {
    let sum = atomicAdd(&digits[digit], rest) + rest;
    rest = select(0u, 1u, sum < rest);
  }
}

fn add_to_results(first: u32, value: u32) {
  var digit = first;
  for (var rest = value; rest != 0u; digit++) {
    let sum = atomicAdd(&results[launch.result + digit], rest) + rest;
    rest = select(0u, 1u, sum < rest);
  }
}

fn add_exactly(value: real) {
  let words = words_of(bitcast<Bits>(value));
  let is_double = REAL_WORDS == 2u;
  let top = select(words.x, words.y, is_double);
  let fraction_bits = select(23u, 20u, is_double);
  let exponent = (top & 0x7fffffffu) >> fraction_bits;
  let is_negative_value = top >= 0x80000000u;
  if (!is_finite(value)) {
    atomicOr(&digits[NOT_FINITE], select(select(1u, 2u, is_negative_value), 3u, is_nan(value)));
    return;
  }
  let leading = (top & ((1u << fraction_bits) - 1u)) | (min(exponent, 1u) << fraction_bits);
  let low = select(leading, words.x, is_double);
  let high = select(0u, leading, is_double);
  // Of the lowest bit, counted from that of the smallest f64.
  let position = max(exponent, 1u) - 1u + select(925u, 0u, is_double);
  let digit = select(0u, DIGITS, is_negative_value) + (position >> 5u);
  let shift = position & 31u;
  // A shift by 32 would be one by 0.
  add_here(digit, low << shift);
  add_here(digit + 1u, (high << shift) | ((low >> 1u) >> (31u - shift)));
  add_here(digit + 2u, (high >> 1u) >> (31u - shift));
}

@compute @workgroup_size(256)
fn sum(
  @builtin(global_invocation_id) thread: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  for (var row = thread.x; row < launch.length; row += 256u * groups.x) { add_exactly(outputs[launch.first + row]); }
  workgroupBarrier();
  if (lane < NOT_FINITE) { add_to_results(lane, atomicLoad(&digits[lane])); }
  if (lane == NOT_FINITE) { atomicOr(&results[launch.result + lane], atomicLoad(&digits[lane])); }
}

fn more_extreme(a: real, b: real) -> real {
  return select(maximum(a, b), minimum(a, b), launch.is_least != 0u);
}

@compute @workgroup_size(256)
fn extreme(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  var best = outputs[launch.first];
  for (var row = 256u * group.x + lane; row < launch.length; row += 256u * groups.x) {
    best = more_extreme(best, outputs[launch.first + row]);
  }
  extremes[lane] = best;
  for (var half = 128u; half > 0u; half >>= 1u) {
    workgroupBarrier();
    if (lane < half) { extremes[lane] = more_extreme(extremes[lane], extremes[lane + half]); }
  }
  if (lane == 0u) {
    let words = words_of(bitcast<Bits>(extremes[0]));
    atomicStore(&results[launch.result + REAL_WORDS * group.x], words.x);
    if (REAL_WORDS == 2u) { atomicStore(&results[launch.result + 2u * group.x + 1u], words.y); }
  }
}
