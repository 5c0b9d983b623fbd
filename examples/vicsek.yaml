# yaml-language-server: $schema=../schemas/scenario.schema.json
#
# Each bird takes the mean heading of those within a distance of 1, and adds a random turn. This is the
# model of Vicsek, Czirok, Ben-Jacob, Cohen and Shochet (1995), who found that a common direction
# appears below a critical noise.
#
#   vesicle run examples/vicsek.yaml
#   vesicle run examples/vicsek.yaml --set noise=5
#   vesicle sweep examples/vicsek.yaml --vary noise=0:5:11 --seeds 20 --steps 300 --out order     with intervals
#
# Expect the order of the 400 birds to settle about these means:
#
#   noise   0   1      2      3      4     5      2 * pi
#   order   1   0.95   0.79   0.54   0.3   0.06   0.04
#
# The last is that of N random headings, sqrt(pi / (4 * N)).
steps: 2000

define:
  side: 10
  density: 4
  noise: 1 # the width of the interval that a turn is drawn from
  speed: 0.03

space: { size: [side, side], wrap: true }

populations:
  bird:
    count: floor(density * side ^ 2)
    position: [x, y]
    variables:
      x: uniform(0, side)
      y: uniform(0, side)
      heading: uniform(-pi, pi)
      # Kept, so that a sine is taken once for a bird and not for each of its neighbours.
      c: cos(heading)
      s: sin(heading)
    neighbours:
      near: { within: 1, self: true }
    inputs:
      x: x + speed * c
      y: y + speed * s
      heading: atan2(sum(near.s), sum(near.c)) + uniform(-noise / 2, noise / 2)
      c: cos(heading)
      s: sin(heading)

record:
  every: 10
  values:
    order: sqrt(mean(bird.c) ^ 2 + mean(bird.s) ^ 2)

view:
  bird: { heading: heading }
