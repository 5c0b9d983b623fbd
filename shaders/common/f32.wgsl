// What depends on the size of a real, for f32.

alias real = f32;
// Holds a real, a whole number or a truth.
alias Bits = u32;

const REAL_WORDS = 1u;

fn words_of(bits: Bits) -> vec2u {
  return vec2u(bits, 0u);
}

fn bits_of(words: vec2u) -> Bits {
  return words.x;
}
