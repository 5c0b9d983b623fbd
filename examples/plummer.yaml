# A star cluster in equilibrium: Plummer's sphere, with G, its total mass and its scale radius all 1.
#
#   vesicle run examples/plummer.yaml --out plummer
#   vesicle run examples/plummer.yaml --set stars=1e6 --precision f32 --steps 100
#
# Expect it to stay as it is, while its stars cross it. The energy stays near -3 pi / 64 = -0.147, the virial ratio near 1, and
# half of the stars within a radius of 1.305. With --set heat=0.3 they are too slow, and the cluster falls together.
steps: 200
define:
  stars: 5000
  dt: 1 / 32
  heat: 1
  half: (step > 1) * dt / 2
  chance: 1 - uniform(0, 1)
  gauss: normal(0, 1)
  square(a, b, c): a ^ 2 + b ^ 2 + c ^ 2
populations:
  star:
    count: stars
    position: [x, y, z]
    variables:
      # Three normal numbers over the length of two more have Plummer's density.
      spread: 1 / sqrt(-2 * log(uniform(1e-4, 1 - 1e-4)))
      x: spread * gauss
      y: spread * gauss
      z: spread * gauss
      # The smooth sphere's potential, until step 1 sums that of the stars.
      depth: -1 / sqrt(1 + square(x, y, z))
      # A speed's share of that of escape, squared, follows a beta distribution.
      a: gauss
      b: gauss
      c: gauss
      rest: gauss ^ 2 - 2 * log(chance * chance * chance * chance)
      scale: heat * sqrt(-2 * depth / (square(a, b, c) + rest))
      vx: a * scale
      vy: b * scale
      vz: c * scale
      kinetic: square(vx, vy, vz) / 2
    forces:
      pull: { mass: 1 / stars, softening: 0.03 }
    inputs:
      # Leapfrog keeps the velocities half a step ahead. These two are both of the moment at which the step begins.
      depth: pull.potential
      kinetic: square(vx + half * pull.x, vy + half * pull.y, vz + half * pull.z) / 2
      vx: vx + (half + dt / 2) * pull.x
      vy: vy + (half + dt / 2) * pull.y
      vz: vz + (half + dt / 2) * pull.z
      x: x + dt * vx
      y: y + dt * vy
      z: z + dt * vz
record:
  every: 5
  values:
    energy: mean(star.kinetic + star.depth / 2)
    virial: -4 * mean(star.kinetic) / mean(star.depth)
    inner: mean(square(star.x, star.y, star.z) < 1.305 ^ 2)
view:
  # A few stars are a hundred radii out. They are drawn at the edge, so that the cluster fills the picture.
  star: { at: ['clamp(x, -5, 5)', 'clamp(y, -5, 5)'], colour: depth }
