// What depends on the size of a real, for f64. WGSL has no such type, so only the CUDA device takes this.

alias real = f64;
// Holds a real, a whole number or a truth.
alias Bits = vec2u;

const REAL_WORDS = 2u;

fn words_of(bits: Bits) -> vec2u {
  return bits;
}

fn bits_of(words: vec2u) -> Bits {
  return words;
}

fn draw53(key0: u32, key1: u32, id: u32, now: u32) -> f64 {
  let words = threefry(vec2u(key0, key1), vec2u(id, now));
  return (f64(words.x) * 2097152.0 + f64(words.y >> 11u)) * power_of_two(127u - 53u);
}
