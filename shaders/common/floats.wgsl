// WGSL lets a compiler assume that no value is NaN or infinite, so these tests read the bits.

const SIGN_BIT = 0x80000000u;
const INFINITY_BITS = 0x7f800000u;
const NAN_BITS = 0x7fffffffu;

fn size_bits(x: f32) -> u32 {
  return bitcast<u32>(x) & ~SIGN_BIT;
}

fn is_nan(x: f32) -> bool {
  return size_bits(x) > INFINITY_BITS;
}

fn is_finite(x: f32) -> bool {
  return size_bits(x) < INFINITY_BITS;
}

fn has_sign(x: f32) -> bool {
  return bitcast<u32>(x) >= SIGN_BIT;
}
