// The skins of many runs, with a thread for each. `real` is the skin's precision here, and `Narrow` that of the replicas.

struct Launch {
  runs: u32,
  run_words: u32,
  // The runs that the buffers have room for.
  room: u32,
  now: u32,
  status: u32,
  // Whether the replicas were observed just before.
  has_looked: u32,
  seeds: u32,
  first_setting: u32,
  // For `start`: the first run's number, unless they are listed after the runs' words.
  first_number: u32,
  is_listed: u32,
  zero: u32,
  // {{frame}}
}

@group(0) @binding(0) var<uniform> launch: Launch;
// [column][run]
@group(0) @binding(1) var<storage, read_write> skins: array<real>;
// [run][slot]: what came up from the step, and then what was observed.
@group(0) @binding(2) var<storage, read_write> given: array<real>;
// [run][slot]
@group(0) @binding(3) var<storage, read_write> down: array<Narrow>;
// The replicas' outputs, which the sums overwrite.
@group(0) @binding(4) var<storage, read_write> outputs: array<real>;
// [setting][value]
@group(0) @binding(5) var<storage, read> settings: array<real>;
// The series, and then the keys as [seed][part].
@group(0) @binding(6) var<storage, read> data: array<real>;
@group(0) @binding(7) var<storage, read_write> index: array<u32>;
// The runs' endings, their steps, and then their values as [run][value]. A last word says whether loops were cut.
@group(0) @binding(8) var<storage, read_write> results: array<u32>;

// {{declarations}}

// In the place of an ending.
const STILL_GOING = 0xffffffffu;

fn least_of(first: u32, count: u32) -> real {
  var least = infinity();
  for (var at = first; at < first + count; at++) { least = minimum(least, outputs[at]); }
  return least;
}

fn greatest_of(first: u32, count: u32) -> real {
  var greatest = -infinity();
  for (var at = first; at < first + count; at++) { greatest = maximum(greatest, outputs[at]); }
  return greatest;
}

// By the trees of src/numerical/engines/reduction.ts.
fn tree_sum_of(first: u32, count: u32) -> real {
  if (count == 0u) { return real(); }
  let end = first + count;
  for (var head = first; head < end; head += 256u) {
    for (var reach = 128u; reach > 0u; reach /= 2u) {
      for (var at = head; (at < head + reach) & (at + reach < end); at++) {
        outputs[at] = real(Narrow(outputs[at]) + Narrow(outputs[at + reach]));
      }
    }
  }
  for (var reach = 256u; reach < count; reach *= 2u) {
    for (var at = first; at + reach < end; at += 2u * reach) { outputs[at] += outputs[at + reach]; }
  }
  return outputs[first];
}

// What rounding took from the sum of a and b.
fn rest_of(a: real, b: real, total: real) -> real {
  let from_b = total - a;
  return (a - (total - from_b)) + (b - from_b);
}

fn end_run(run_at: u32, ending: u32) {
  if (index[run_at + STATUS] != GOING) { return; }
  index[run_at + STATUS] = ENDED;
  index[run_at + ENDING] = ending;
}

// The exact sum, rounded once, as a tally gives it. It is kept as parts that do not overlap (Shewchuk, 1997): the largest
// in `top`, and the others in the place of the values that were read.
fn exact_sum_of(first: u32, count: u32, run_at: u32) -> real {
  var top = real();
  var not_finite = real();
  var end = first;
  for (var at = first; at < first + count; at++) {
    var value = outputs[at];
    if (!is_finite(value)) { not_finite += value; continue; }
    var kept = first;
    for (var part = first; part < end; part++) {
      let total = value + outputs[part];
      let rest = rest_of(value, outputs[part], total);
      if (rest != 0.0) { outputs[kept] = rest; kept++; }
      value = total;
    }
    let rest = rest_of(value, top, value + top);
    if (rest != 0.0) { outputs[kept] = rest; kept++; }
    top += value;
    end = kept;
    // A tally has room past the largest f64, so the run is left to an engine that keeps one.
    if (!is_finite(top)) { index[run_at + STATUS] = ENDED; index[run_at + ENDING] = OUTGROWN; return top; }
  }
  if (not_finite != 0.0) { return not_finite; }
  var rest = real();
  for (; (end > first) & (rest == 0.0); end--) {
    rest = rest_of(top, outputs[end - 1u], top + outputs[end - 1u]);
    top += outputs[end - 1u];
  }
  // The parts below decide what looked like a tie.
  if (end > first) {
    let away = top + 2.0 * rest;
    if ((signum(rest) == signum(outputs[end - 1u])) & (away - top == 2.0 * rest)) { top = away; }
  }
  return top + real();
}

fn report(own_run: u32, output: u32, value: real) {
  let words = words_of(bitcast<Bits>(value));
  let at = 2u * launch.room + (own_run * RECORDED + output) * REAL_WORDS;
  results[at] = words.x;
  if (REAL_WORDS > 1u) { results[at + 1u] = words.y; }
}

fn take_observed(own_run: u32, run_at: u32) {
  // {{take_observed}}
}

@compute @workgroup_size(64)
fn start(@builtin(global_invocation_id) thread: vec3u) {
  let own_run = thread.x;
  if (own_run >= launch.runs) { return; }
  let run_at = own_run * launch.run_words;
  if (launch.is_listed == 0u) { index[run_at + NUMBER] = launch.first_number + own_run; }
  else { index[run_at + NUMBER] = index[launch.room * launch.run_words + own_run]; }
  index[run_at + STATUS] = GOING;
  index[run_at + BLOCKED] = 0u;
  // {{start}}
}

// Sends down what an aggregate can know only after the step.
@compute @workgroup_size(64)
fn look(@builtin(global_invocation_id) thread: vec3u) {
  let own_run = thread.x;
  if (own_run >= launch.runs) { return; }
  let run_at = own_run * launch.run_words;
  if (index[run_at + STATUS] != launch.status) { return; }
  if (launch.has_looked != 0u) { take_observed(own_run, run_at); }
  // {{look}}
}

// Ends a step, and begins the next.
@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) thread: vec3u) {
  let own_run = thread.x;
  if (own_run >= launch.runs) { return; }
  let run_at = own_run * launch.run_words;
  if (index[run_at + STATUS] != GOING) { return; }
  index[run_at + STEPS] = launch.now;
  // {{advance}}
}

@compute @workgroup_size(64)
fn record(@builtin(global_invocation_id) thread: vec3u) {
  let own_run = thread.x;
  if (own_run >= launch.runs) { return; }
  let run_at = own_run * launch.run_words;
  results[own_run] = STILL_GOING;
  if (index[run_at + STATUS] == ENDED) {
    take_observed(own_run, run_at);
    // {{record}}
    index[run_at + STATUS] = REPORTED;
    results[own_run] = index[run_at + ENDING];
    results[launch.room + own_run] = index[run_at + STEPS];
  }
  if (own_run == 0u) { results[launch.room * (2u + RECORDED * REAL_WORDS)] = index[0u]; }
}
