# yaml-language-server: $schema=../schemas/scenario.schema.json
#
# A gas at Mach 3 meets an obstacle, which is what is black in obstacle.png: draw your own.
# The method is that of shock-tube.yaml.
#
#   vesicle run examples/obstacle.yaml --out flow
#
# Expect a bow shock ahead of the disc. At its nose the pressure comes within a few percent of 12.06
# times that of the stream, as Rayleigh's formula for a pitot tube has it.
steps: 3000

define:
  mach: 3
  dt: 0.25 / (mach + 1) # a cell is 1 wide, and the stream's speed of sound is 1
  streamEnergy: 1 / (gamma - 1) + gamma * mach ^ 2 / 2

  # The gas: its density rho, its momentum (mx, my) and its energy e, all per volume.
  gamma: 1.4
  u: mx / rho
  v: my / rho
  p: (gamma - 1) * (e - (mx * u + my * v) / 2)
  c: sqrt(gamma * p / rho)
  pressure: p * (open > 0.5) # for the view

  # The face between me and a neighbour: its normal, the speeds across it, and the fastest wave.
  nx: sign(next.x - x)
  ny: sign(next.y - y)
  mine: u * nx + v * ny
  theirs: next.u * nx + next.v * ny
  wave: max(abs(mine) + c, abs(theirs) + next.c)

  # Rusanov's flux through it. My own pressure is left out of the momentum's, since on four faces it
  # cancels. So a face that is not counted is a wall.
  flux(q, theirQ): q * mine + theirQ * theirs - wave * (theirQ - q)
  # The sites along the edges hold the stream.
  flows: open > 0.5 and count(next) == 4
  change(through): flows * dt / 2 * old(sum((next.open > 0.5) * through))

populations:
  gas:
    grid: [300, 200]
    position: [x, y]
    images: { open: obstacle.png }
    variables:
      rho: gamma
      mx: gamma * mach * (open > 0.5)
      my: 0
      e: if(open > 0.5, streamEnergy, 1 / (gamma - 1))
    neighbours:
      next: { offsets: von-neumann }
    inputs:
      rho: rho - change(flux(rho, next.rho))
      mx: mx - change(flux(mx, next.mx) + (next.p - p) * nx)
      my: my - change(flux(my, next.my) + (next.p - p) * ny)
      e: e - change(flux(e, next.e) + p * mine + next.p * theirs)

record:
  every: 50
  values:
    nose: max(p)

view:
  gas: { colour: pressure, range: [0, 12] }
