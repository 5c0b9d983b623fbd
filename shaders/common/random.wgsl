// Threefry-2x32-20, as src/math/threefry.ts. It is unrolled, since software drivers limit a shader's loops.

fn mix_round(words: vec2u, rotation: u32) -> vec2u {
  let x = words.x + words.y;
  return vec2u(x, ((words.y << rotation) | (words.y >> (32u - rotation))) ^ x);
}

fn early_rounds(words: vec2u) -> vec2u {
  return mix_round(mix_round(mix_round(mix_round(words, 13u), 15u), 26u), 6u);
}

fn late_rounds(words: vec2u) -> vec2u {
  return mix_round(mix_round(mix_round(mix_round(words, 17u), 29u), 16u), 24u);
}

fn threefry(key: vec2u, counter: vec2u) -> vec2u {
  let parity = 0x1bd11bdau ^ key.x ^ key.y;
  var words = counter + key;
  words = early_rounds(words) + vec2u(key.y, parity + 1u);
  words = late_rounds(words) + vec2u(parity, key.x + 2u);
  words = early_rounds(words) + vec2u(key.x, key.y + 3u);
  words = late_rounds(words) + vec2u(key.y, parity + 4u);
  return early_rounds(words) + vec2u(parity, key.x + 5u);
}
