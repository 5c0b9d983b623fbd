// The operators whose WGSL built-ins lose NaN, a sign or too many digits.

const PI = 3.14159265358979;

// A constant that the compiler cannot see, and so can neither refuse nor optimise away.
fn opaque(bits: u32) -> f32 {
  return bitcast<f32>(bits | launch.zero);
}

// The same value, which the compiler no longer knows to be the same.
fn hidden(x: f32) -> f32 {
  return opaque(bitcast<u32>(x));
}

fn nan_if(condition: bool, x: f32) -> f32 {
  return select(x, opaque(NAN_BITS), condition);
}

fn negate_if(condition: bool, x: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) ^ select(0u, SIGN_BIT, condition));
}

fn either_nan(a: f32, b: f32) -> bool {
  return max(size_bits(a), size_bits(b)) > INFINITY_BITS;
}

fn minimum(a: f32, b: f32) -> f32 {
  return nan_if(either_nan(a, b), min(a, b));
}

fn maximum(a: f32, b: f32) -> f32 {
  return nan_if(either_nan(a, b), max(a, b));
}

fn differs(a: f32, b: f32) -> bool {
  return either_nan(a, b) | (a != b);
}

// Reads the result as a bit, which keeps the compiler from turning "not less" into "at least".
fn negation(condition: bool) -> bool {
  return select(1u, launch.zero, condition) != 0u;
}

fn truth_of(x: f32) -> bool {
  return size_bits(x) - 1u < INFINITY_BITS;
}

fn whole_of(x: f32) -> u32 {
  return select(0u, select(u32(x), 0xffffffffu, x >= 0x1p32f), truth_of(x) & !has_sign(x));
}

fn signum(x: f32) -> f32 {
  return select(x, sign(x), truth_of(x));
}

// A GPU multiplies by a rough reciprocal, so that floor(21 / 7) may be 2. One Newton step mends that.
fn divide(a: f32, b: f32) -> f32 {
  let rough = a / b;
  let mended = fma(fma(-hidden(rough), b, a), 1.0 / b, rough);
  return select(rough, mended, is_finite(mended) & (size_bits(rough) != 0u));
}

fn modulo(a: f32, b: f32) -> f32 {
  let size = abs(b);
  let facing = negate_if(has_sign(b), a);
  var rest = fma(-floor(facing / size), size, facing);
  // The quotient was rounded, so go round again with what is left.
  rest = fma(-floor(rest / size), size, rest);
  rest = select(rest, rest + size, rest < 0.0);
  rest = select(rest, rest - size, rest >= size);
  rest = select(rest, select(facing, facing + size, facing < 0.0), abs(facing) < size);
  // Two rounds are exact up to this quotient. Past it, NaN is better than a wrong number.
  let is_lost = abs(a) * 0x1p-44f > size;
  return nan_if(is_lost | !is_finite(a) | !truth_of(b), negate_if(has_sign(b), abs(rest)));
}

// x = 2^exponent * e^rest. The built-in's error is absolute, which near 1 can even turn the sign.
fn log_parts(x: f32) -> vec2f {
  let is_subnormal = size_bits(x) < 0x00800000u;
  let bits = select(size_bits(x), bitcast<u32>(f32(size_bits(x))), is_subnormal);
  let exponent = bitcast<i32>(bits - 0x3f3504f3u) >> 23u;
  let f = bitcast<f32>(bits - (bitcast<u32>(exponent) << 23u)) - 1.0;
  let s = f / (f + 2.0);
  let z = s * s;
  let tail = z * (2.0 / 3.0 + z * (2.0 / 5.0 + z * (2.0 / 7.0 + z * (2.0 / 9.0))));
  return vec2f(f32(exponent - select(0, 149, is_subnormal)), fma(s, tail - f, f));
}

fn logarithm(x: f32, of_two: f32, of_e: f32) -> f32 {
  let parts = log_parts(x);
  let positive = select(x, fma(parts.x, of_two, parts.y * of_e), is_finite(x));
  return select(nan_if(has_sign(x), positive), opaque(SIGN_BIT | INFINITY_BITS), size_bits(x) == 0u);
}

fn log_e(x: f32) -> f32 {
  return logarithm(x, 0.693147180559945, 1.0);
}

fn log_2(x: f32) -> f32 {
  return logarithm(x, 1.0, 1.44269504088896);
}

fn log_10(x: f32) -> f32 {
  return logarithm(x, 0.301029995663981, 0.434294481903252);
}

fn power(x: f32, y: f32) -> f32 {
  let is_one = size_bits(x) == bitcast<u32>(1.0f);
  let size = select(nan_if(either_nan(x, y), exp2(y * log_2(abs(x)))), 1.0, is_one);
  let is_whole = !differs(floor(y), y);
  let is_odd = is_whole & is_finite(y) & (floor(y * 0.5) < y * 0.5);
  let is_complex = has_sign(x) & truth_of(x) & is_finite(x) & !is_whole;
  return select(nan_if(is_complex, negate_if(has_sign(x) & is_odd, size)), 1.0, size_bits(y) == 0u);
}

// The bits of 1 / (2 pi), after a word of zeros.
const TURNS_PER_RADIAN = array(0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u);

// The fraction of a turn in |x|, in 32 bits. Whole numbers make it as good for large angles as for small ones.
fn phase_of(x: f32) -> u32 {
  let start = max(size_bits(x) >> 23u, 118u) - 118u;
  var words = vec3u(TURNS_PER_RADIAN[0], TURNS_PER_RADIAN[1], TURNS_PER_RADIAN[2]);
  if (start >= 32u) {
    let word = start >> 5u;
    words = vec3u(TURNS_PER_RADIAN[word], TURNS_PER_RADIAN[word + 1u], TURNS_PER_RADIAN[word + 2u]);
  }
  let shift = start & 31u;
  let window = (words.xy << vec2u(shift)) | ((words.yz >> vec2u(1u)) >> vec2u(31u - shift));
  let significand = (size_bits(x) & 0x007fffffu) | 0x00800000u;
  return significand * window.x + u32(f32(significand) * f32(window.y) * 0x1p-32f);
}

fn sine_and_cosine(x: f32) -> vec2f {
  let is_small = abs(x) < PI / 4.0;
  let phase = phase_of(x);
  let quadrant = select((phase + 0x20000000u) >> 30u, 0u, is_small);
  let r = select(f32(bitcast<i32>(phase - (quadrant << 30u))) * (PI * 0x1p-31), abs(x), is_small);
  let z = r * r;
  let s = fma(r * z, -1.0 / 6.0 + z * (1.0 / 120.0 + z * (-1.0 / 5040.0 + z * (1.0 / 362880.0))), r);
  let c = fma(z, -0.5 + z * (1.0 / 24.0 + z * (-1.0 / 720.0 + z * (1.0 / 40320.0))), 1.0);
  let turned = select(vec2f(s, c), vec2f(c, -s), (quadrant & 1u) != 0u);
  let is_behind = quadrant >= 2u;
  return vec2f(
    nan_if(!is_finite(x), negate_if(is_behind != has_sign(x), turned.x)),
    nan_if(!is_finite(x), negate_if(is_behind, turned.y)),
  );
}

fn tangent(x: f32) -> f32 {
  let both = sine_and_cosine(x);
  return both.x / both.y;
}

fn angle_of(y: f32, x: f32) -> f32 {
  let is_steep = size_bits(y) > size_bits(x);
  let quotient = select(abs(y), abs(x), is_steep) / select(abs(x), abs(y), is_steep);
  let slope = select(quotient, f32(size_bits(x) != 0u), size_bits(x) == size_bits(y));
  let is_high = slope > 0.414;
  let t = select(slope, (slope - 1.0) / (slope + 1.0), is_high);
  let z = t * t;
  let far = 1.0 / 9.0 + z * (-1.0 / 11.0 + z * (1.0 / 13.0 + z * (-1.0 / 15.0)));
  let shallow = fma(t * z, -1.0 / 3.0 + z * (0.2 + z * (-1.0 / 7.0 + z * far)), t) + select(0.0, PI / 4.0, is_high);
  let ahead = select(shallow, PI / 2.0 - shallow, is_steep);
  return nan_if(either_nan(x, y), negate_if(has_sign(y), select(ahead, PI - ahead, has_sign(x))));
}

fn other_leg(x: f32) -> f32 {
  return sqrt(fma(-x, x, 1.0));
}

// The built-in takes halves to the even side.
fn round_away(x: f32) -> f32 {
  let whole = floor(abs(x));
  return select(x, negate_if(has_sign(x), select(whole, whole + 1.0, abs(x) - whole >= 0.5)), is_finite(x));
}

// As src/math/hyperbolic.ts. The built-in may overflow, and loses digits near 0.
fn hyperbolic_tangent(x: f32) -> f32 {
  let z = x * x;
  let shortfall = z * (1.0 / 3.0 + z * (1.0 / 30.0 + z * (1.0 / 840.0 + z * (1.0 / 45360.0))));
  let cosine = 1.0 + z * (0.5 + z * (1.0 / 24.0 + z * (1.0 / 720.0 + z * (1.0 / 40320.0 + z * (1.0 / 3628800.0)))));
  let far = 1.0 - 2.0 / (exp(2.0 * min(abs(x), 20.0)) + 1.0);
  return nan_if(is_nan(x), negate_if(has_sign(x), select(far, fma(-abs(x), shortfall / cosine, abs(x)), z < 1.0)));
}

fn length_of(x: f32, y: f32) -> f32 {
  let size = max(abs(x), abs(y));
  let scale = select(select(1.0, 0x1p-80f, size > 0x1p50f), 0x1p80f, size < 0x1p-50f);
  let sides = vec2f(hidden(x * scale), hidden(y * scale));
  let is_infinite = (size_bits(x) == INFINITY_BITS) | (size_bits(y) == INFINITY_BITS);
  return select(nan_if(either_nan(x, y), sqrt(dot(sides, sides)) / scale), opaque(INFINITY_BITS), is_infinite);
}
