// What all shaders of a force share. A loose body is its three coordinates, its mass and its id, as words.

const NOWHERE = 0xffffffffu;
const BODY_WORDS = 4u * REAL_WORDS + 1u;

fn real_from(low: u32, high: u32) -> real {
  return bitcast<real>(bits_of(vec2u(low, high)));
}

fn field_of(body: u32, field: u32) -> real {
  let at = body * BODY_WORDS + field * REAL_WORDS;
  return real_from(loose[at], loose[at + REAL_WORDS - 1u]);
}

fn loose_body(body: u32) -> vec4<real> {
  return vec4<real>(field_of(body, 0u), field_of(body, 1u), field_of(body, 2u), field_of(body, 3u));
}

fn id_of(body: u32) -> u32 {
  return loose[body * BODY_WORDS + 4u * REAL_WORDS];
}

// As in src/numerical/forces/branches.ts.
fn takes_part(body: u32, is_source: u32) -> bool {
  return (id_of(body) != NOWHERE) & ((is_source == 0u) | differs(field_of(body, 3u), real()));
}
