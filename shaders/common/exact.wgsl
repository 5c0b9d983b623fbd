// The operators of src/kernel/operators.ts, for a device that computes as IEEE 754 says.
// shaders/common/floats.wgsl and math.wgsl have the same functions for any other.

fn is_nan(x: real) -> bool {
  return x != x;
}

fn is_finite(x: real) -> bool {
  return abs(x) < power_of_two(255u);
}

// The built-ins pass over a NaN.
fn minimum(a: real, b: real) -> real {
  return select(min(a, b), a + b, is_nan(a) | is_nan(b));
}

fn maximum(a: real, b: real) -> real {
  return select(max(a, b), a + b, is_nan(a) | is_nan(b));
}

fn differs(a: real, b: real) -> bool {
  return a != b;
}

fn negation(condition: bool) -> bool {
  return !condition;
}

fn truth_of(x: real) -> bool {
  return abs(x) > 0.0;
}

fn whole_of(x: real) -> u32 {
  return select(0u, u32(x), x > 0.0);
}

fn signum(x: real) -> real {
  return select(select(x, real(1.0), x > 0.0), -real(1.0), x < 0.0);
}

// The built-in takes halves to the even side.
fn round_away(x: real) -> real {
  let whole = floor(abs(x));
  return signum(x) * select(whole, whole + 1.0, abs(x) - whole >= power_of_two(126u));
}

fn divide(a: real, b: real) -> real {
  return a / b;
}

// Each turn takes a multiple of the divisor that is small enough for fma to leave the exact rest.
fn modulo(a: real, b: real) -> real {
  if (!is_finite(a) | !truth_of(b)) { return real(bitcast<f32>(0x7fffffffu)); }
  let stride = power_of_two(127u + 20u);
  var rest = abs(a);
  for (; rest >= abs(b);) {
    var unit = abs(b);
    for (; unit * stride <= rest;) { unit *= stride; }
    rest = fma(-floor(rest / unit), unit, rest);
    // The quotient may have been rounded up to a whole number.
    rest = select(rest, rest + unit, rest < 0.0);
  }
  if (rest == 0.0) { return select(real(), -real(), b < 0.0); }
  let signed_rest = select(rest, -rest, a < 0.0);
  return select(signed_rest, signed_rest + b, (a < 0.0) != (b < 0.0));
}

// The rest are the operations on bits that src/math/arithmetic.ts asks for.

fn is_negative(x: f64) -> bool {
  return bitcast<vec2u>(x).y >= 0x80000000u;
}

fn two_to(k: f64) -> f64 {
  return bitcast<f64>(vec2u(0u, u32(k + 1023.0) << 20u));
}

fn exponent_of(x: f64) -> f64 {
  return f64(bitcast<vec2u>(x).y >> 20u) - 1023.0;
}

fn significand_of(x: f64) -> f64 {
  let words = bitcast<vec2u>(x);
  return bitcast<f64>(vec2u(words.x, (words.y & 0xfffffu) | 0x3ff00000u));
}
