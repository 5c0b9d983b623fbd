# Clustered bodies in a periodic box. A fifth are spread evenly. The rest lie in 2,000 halos, whose masses span a
# factor of several hundred, and whose centres are up to a million times as dense as the box.
steps: 5
precision: f32
define:
  n: 5000000
  dt: 1e-5
  soft: 1e-4
  allowed: 0.001
  clustered: 0.8
  place: if(is_free, uniform(0, 1), uniform(0, 1, halo) + spread * normal(0, 1))
space: { size: [1, 1, 1], wrap: true }
populations:
  dust:
    count: n
    position: [x, y, z]
    variables:
      is_free: uniform(0, 1) >= clustered
      halo: floor(2000 * uniform(0, 1) ^ 3)
      spread: 0.003 / (1 + halo) ^ 0.22 / sqrt(-2 * log(uniform(1e-6, 1 - 1e-6)))
      x: place
      y: place
      z: place
      vx: 0
      vy: 0
      vz: 0
    forces:
      pull: { mass: 1 / n, softening: soft, error: allowed }
    inputs:
      vx: vx + dt * pull.x
      vy: vy + dt * pull.y
      vz: vz + dt * pull.z
      x: x + dt * vx
      y: y + dt * vy
      z: z + dt * vz
