# yaml-language-server: $schema=../schemas/scenario.schema.json
#
# A million robots in a walled arena, each driven by obstacle-avoider.xml in closed loop. They do not
# see each other, but each steers a little toward the mean heading, which it learns through the skin.
#
#   vesicle run examples/arena.yaml --backend gpu
#   vesicle run examples/arena.yaml --replicas 10000            without a GPU
#
# Expect the robots to start with no common heading and to end as a flock (alignment rises from about
# 0 to above 0.8), and none to touch a wall (clearance stays above 0, and crashes at 0).
steps: 500
seed: 1
precision: f32

skin:
  variables: { east: 0, north: 0 }
  inputs:
    east: mean(robot.c)
    north: mean(robot.s)

populations:
  robot:
    model: obstacle-avoider.xml
    count: 1_000_000
    variables:
      # The walls are at -5 and 5, in units of a sensor's reach.
      x: uniform(-4, 4)
      y: uniform(-4, 4)
      heading: uniform(-pi, pi)
      # Unit vectors: (c, s) points ahead, and (u, v) 45 degrees to the left of that.
      c: cos(heading)
      s: sin(heading)
      u: 0
      v: 0
      crashes: 0
    inputs:
      # The body: the wheels, the pull of the flock and a little slip turn it, and it rolls on.
      heading: >-
        (heading + 0.25 * (rightWheel - leftWheel) + 0.15 * (skin.north * c - skin.east * s)
        + normal(0, 0.03)) % (2 * pi)
      c: cos(heading)
      s: sin(heading)
      u: (c - s) * sqrt(0.5)
      v: (c + s) * sqrt(0.5)
      x: x + 0.03 * (leftWheel + rightWheel) * c
      y: y + 0.03 * (leftWheel + rightWheel) * s
      crashes: crashes + (max(abs(x), abs(y)) >= 5)
      # The sensors: how far each ray runs before it meets a wall.
      front.distance: min((5 - sign(c) * x) / abs(c), (5 - sign(s) * y) / abs(s))
      frontLeft.distance: min((5 - sign(u) * x) / abs(u), (5 - sign(v) * y) / abs(v))
      left.distance: min((5 + sign(s) * x) / abs(s), (5 - sign(c) * y) / abs(c))
      backLeft.distance: min((5 + sign(v) * x) / abs(v), (5 - sign(u) * y) / abs(u))
      back.distance: min((5 + sign(c) * x) / abs(c), (5 + sign(s) * y) / abs(s))
      backRight.distance: min((5 + sign(u) * x) / abs(u), (5 + sign(v) * y) / abs(v))
      right.distance: min((5 - sign(s) * x) / abs(s), (5 + sign(c) * y) / abs(c))
      frontRight.distance: min((5 - sign(v) * x) / abs(v), (5 + sign(u) * y) / abs(u))

record:
  every: 10
  values:
    alignment: sqrt(mean(robot.c) ^ 2 + mean(robot.s) ^ 2)
    clearance: 5 - max(max(abs(robot.x), abs(robot.y)))
    crashes: sum(robot.crashes)
  traces:
    robot: { replicas: [0, 1, 2], variables: [x, y, heading] }

view:
  robot: { at: [x, y], heading: heading }
