# A Plummer sphere in equilibrium, with G, the total mass and the scale radius all 1.
steps: 20
precision: f32
define:
  n: 1000000
  dt: 1 / 128
  soft: 0.001
  allowed: 0.001
  chance: 1 - uniform(0, 1)
  gauss: normal(0, 1)
  inside: uniform(1e-6, 1 - 1e-6)
populations:
  star:
    count: n
    position: [x, y, z]
    variables:
      # Three normal numbers over the length of two more have Plummer's density.
      spread: 1 / sqrt(-2 * log(inside))
      x: spread * gauss
      y: spread * gauss
      z: spread * gauss
      # A speed's share of that of escape, squared, follows a beta distribution.
      a: gauss
      b: gauss
      c: gauss
      rest: gauss ^ 2 - 2 * log(chance * chance * chance * chance)
      scale: sqrt(2 / sqrt(1 + x ^ 2 + y ^ 2 + z ^ 2) / (a ^ 2 + b ^ 2 + c ^ 2 + rest))
      vx: a * scale
      vy: b * scale
      vz: c * scale
      depth: 0
    forces:
      pull: { mass: 1 / n, softening: soft, error: allowed }
    inputs:
      vx: vx + dt * pull.x
      vy: vy + dt * pull.y
      vz: vz + dt * pull.z
      x: x + dt * vx
      y: y + dt * vy
      z: z + dt * vz
      depth: pull.potential
