// A thread's running sums. With compensation they keep what their rounding loses, and take it in at the end.

var<private> sums: vec4<real>;
var<private> losses: vec4<real>;

fn all_kept(four: vec4<real>) -> vec4<real> {
  return vec4<real>(kept(four.x), kept(four.y), kept(four.z), kept(four.w));
}

fn take_in(terms: vec4<real>) {
  if (IS_COMPENSATED == 0u) {
    sums += terms;
  } else {
    let totals = all_kept(sums + terms);
    losses += all_kept(terms - all_kept(totals - sums));
    sums = totals;
  }
}
