# yaml-language-server: $schema=../schemas/scenario.schema.json
#
# The controller of obstacle-avoider.xml, with its weights as parameters, in a crowd that is too dense for them.
# A search finds better ones:
#
#   vesicle sweep examples/crowd.yaml --seeds 32
#   vesicle evolve examples/crowd.yaml --minimize collisions --seeds 4 --generations 30 --out evolved \
#     --vary front=-4:4 --vary corner=-4:4 --vary flank=-4:4 --vary rear=-4:4 --vary back=-4:4
#
# Expect 42 collisions in a run with these weights, with a 95% interval of 38 to 46. The search ends with 0.6, from 0.2 to
# 1.1, on 32 seeds that it never saw.
steps: 150
precision: f32

define:
  # The weight of each sensor, or of each pair of them.
  front: -2
  corner: -1
  flank: -0.2
  rear: 0.2
  back: 0.4

  rows: 8
  spacing: 0.7 # at the start, in units of a sensor's reach
  side: rows * spacing
  gap: 0.3 # between the centres of two robots that touch
  far: 2 # out of reach

  # How far I can go along the unit vector (ux, uy) before I touch another robot.
  range(ux, uy): min(min(ray(ux, uy, other.x - x, other.y - y)), far)
  ray(ux, uy, dx, dy): meets(ux * dx + uy * dy, gap ^ 2 - (ux * dy - uy * dx) ^ 2)
  meets(along, halfChord2): if(along > 0 and halfChord2 > 0, max(along - sqrt(halfChord2), 0), far)

space: { size: [side, side], wrap: true }

populations:
  robot:
    count: rows ^ 2
    position: [x, y]
    variables:
      x: spacing * (id % rows)
      y: spacing * floor(id / rows)
      heading: uniform(-pi, pi)
      # Unit vectors: (c, s) points ahead, and (u, v) 45 degrees to the left of that.
      c: 0
      s: 0
      u: 0
      v: 0
      speed: 0
      touching: 0
      bumps: 0
      driven: 0
      leftWheel: 0
      rightWheel: 0
      reach: 1
      # The sensors, from the front and then to the left.
      d0: 0
      d1: 0
      d2: 0
      d3: 0
      d4: 0
      d5: 0
      d6: 0
      d7: 0
    neighbours:
      other: { within: 1 + gap }
    inputs:
      bumps: bumps + (min(distance(other)) < gap and not touching)
      touching: min(distance(other)) < gap
      heading: heading + 0.25 * (rightWheel - leftWheel) + normal(0, 0.03)
      c: cos(heading)
      s: sin(heading)
      u: (c - s) * sqrt(0.5)
      v: (c + s) * sqrt(0.5)
      # A robot can slow down only so far, or the best would stand still.
      speed: clamp(0.03 * (leftWheel + rightWheel), 0.03, 0.06)
      x: x + speed * c
      y: y + speed * s
      driven: driven + speed
      d0: range(c, s)
      d1: range(u, v)
      d2: range(-s, c)
      d3: range(-v, u)
      d4: range(-c, -s)
      d5: range(-u, -v)
      d6: range(s, -c)
      d7: range(v, -u)
    programs:
      - 1 + 0 * leftWheel -> 1|leftWheel
      - 1 + 0 * rightWheel -> 1|rightWheel
      - front * (1 - d0) [reach ->] 1|leftWheel + 3|rightWheel
      - corner * (1 - d1) [reach ->] -1|leftWheel + 2|rightWheel
      - flank * (1 - d2) [reach ->] -1|leftWheel + 2|rightWheel
      - rear * (1 - d3) [reach ->] 2|leftWheel + 1|rightWheel
      - back * (1 - d4) [reach ->] 1|leftWheel + 1|rightWheel
      - rear * (1 - d5) [reach ->] 1|leftWheel + 2|rightWheel
      - flank * (1 - d6) [reach ->] 2|leftWheel + -1|rightWheel
      - corner * (1 - d7) [reach ->] 2|leftWheel + -1|rightWheel

record:
  every: 10
  values:
    collisions: sum(robot.bumps)
    driven: mean(robot.driven)

view:
  robot: { heading: heading, size: gap, colour: touching }
