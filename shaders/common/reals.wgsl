// What is written alike for every precision and every device.

// `exponent` is biased by 127, as an f32 holds it.
fn power_of_two(exponent: u32) -> real {
  return real(bitcast<f32>(exponent << 23u));
}

fn draw24(key0: u32, key1: u32, id: u32, now: u32) -> real {
  return real(threefry(vec2u(key0, key1), vec2u(id, now)).x >> 8u) * power_of_two(127u - 24u);
}
