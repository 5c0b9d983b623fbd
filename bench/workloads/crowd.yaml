# Robots that steer away from their neighbours, and slow down as the whole swarm gets crowded. So every step needs a
# search for neighbours, and a sum that goes up to the skin and comes down again.
steps: 100
precision: f32

define:
  robots: 100
  side: sqrt(robots / 0.5)
  shyness: 1
  near: 1 - distance(other)

space: { size: [side, side], wrap: true }

skin:
  variables: { crowding: 0 }
  inputs: { crowding: mean(robot.seen) }

populations:
  robot:
    count: robots
    position: [x, y]
    variables:
      x: uniform(0, side)
      y: uniform(0, side)
      heading: uniform(-pi, pi)
      c: cos(heading)
      s: sin(heading)
      seen: 0
      collisions: 0
    neighbours:
      other: { within: 1 }
    inputs:
      seen: count(other)
      collisions: collisions + sum(distance(other) < 0.3)
      heading: heading + shyness * sum(near * (s * (other.x - x) - c * (other.y - y))) + normal(0, 0.03)
      c: cos(heading)
      s: sin(heading)
      x: x + 0.2 * c / (1 + skin.crowding)
      y: y + 0.2 * s / (1 + skin.crowding)

record:
  every: 1e6
  values: { collisions: sum(robot.collisions) }
