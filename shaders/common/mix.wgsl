// As in src/math/mix.ts.
fn hash_of(word: u32) -> u32 {
  let once = (word ^ (word >> 16u)) * 0x85ebca6bu;
  let twice = (once ^ (once >> 13u)) * 0xc2b2ae35u;
  return twice ^ (twice >> 16u);
}
