# Structure grows in a periodic box of cold dust, in an expanding universe (Einstein and de Sitter's).
#
#   vesicle run examples/cosmos.yaml --out cosmos
#   vesicle run examples/cosmos.yaml --set side=128 --precision f32
#
# The dust begins on a lattice, which a few long waves displace. The universe then grows fiftyfold, by the factor "a".
# At first every displacement grows as a does, so "growth" stays near 1. Later the dust falls into sheets, filaments
# and clumps, in which it swings to and fro, and growth falls behind.
steps: 80
define:
  side: 20
  # Each step stretches the universe by this much, in its logarithm.
  dt: 0.05
  ripple: 0.0035
  lattice(axis): (floor(id / side ^ axis) % side + 0.5) / side
  # A wave with so many turns along each axis. It displaces along its own direction.
  wave(i, j, k, phase): sin(2 * pi * (i * qx + j * qy + k * qz) + phase) / (i ^ 2 + j ^ 2 + k ^ 2)
  shift(a, b, c): >-
    ripple * (a * wave(1, 0, 0, 1) + b * wave(0, 1, 0, 4) + c * wave(0, 0, 1, 2)
    + (a + b) * wave(1, 1, 0, 5) + (b - c) * wave(0, 1, -1, 3) + (a + c) * wave(1, 0, 1, 0)
    + (2 * a - b) * wave(2, -1, 0, 2) + (a + 2 * b + c) * wave(1, 2, 1, 6))
  # With time in the logarithm of a, expansion is a drag of 1/2. The mean density is 1, so this gives gravity its 3/2.
  kicked(v, g): (v * (1 - dt / 4) + dt * 3 / (8 * pi) * g) / (1 + dt / 4)
  square(a, b, c): a ^ 2 + b ^ 2 + c ^ 2
space: { size: [1, 1, 1], wrap: true }
skin:
  variables: { a: 0 }
  inputs: { a: exp(step * dt) }
populations:
  dust:
    count: side ^ 3
    position: [x, y, z]
    variables:
      qx: lattice(0)
      qy: lattice(1)
      qz: lattice(2)
      sx: shift(1, 0, 0)
      sy: shift(0, 1, 0)
      sz: shift(0, 0, 1)
      x: qx + sx
      y: qy + sy
      z: qz + sz
      # Half a step back, for leapfrog.
      vx: sx * exp(-dt / 2)
      vy: sy * exp(-dt / 2)
      vz: sz * exp(-dt / 2)
      first: square(sx, sy, sz)
      growth: first
    forces:
      pull: { mass: 1 / side ^ 3, softening: 0.2 / side, error: 0.01 }
    inputs:
      vx: kicked(vx, pull.x)
      vy: kicked(vy, pull.y)
      vz: kicked(vz, pull.z)
      x: x + dt * vx
      y: y + dt * vy
      z: z + dt * vz
      sx: sx + dt * vx
      sy: sy + dt * vy
      sz: sz + dt * vz
      growth: square(sx, sy, sz) / skin.a ^ 2
record:
  every: 2
  values:
    growth: sqrt(mean(dust.growth) / mean(dust.first))
view:
  dust: { at: [x, y], colour: 'sqrt(square(vx, vy, vz))' }
