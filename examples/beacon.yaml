# Robots find a goal by a potential field. A beacon attracts them, and rocks and the other robots repel them.
#
#   vesicle run examples/beacon.yaml --out beacon
#
# Each robot drives at one speed, down the slope of the field. Expect the swarm to part around the three rocks, and all of
# it to stand within 12 of the beacon by step 500. No robot touches a rock: "clearance" stays above 0.
steps: 500
define:
  speed: 0.3
  rock_size: 4
space: { size: [100, 60] }
populations:
  beacon:
    count: 1
    position: [x, y]
    variables: { x: 88, y: 30 }
  rock:
    count: 3
    position: [x, y]
    variables: { x: 'if(id == 1, 62, 42)', y: 18 + 12 * id }
  robot:
    count: 300
    position: [x, y]
    variables: { x: 'uniform(2, 20)', y: 'uniform(5, 55)', heading: 0, away: 100, clearance: 20 }
    forces:
      goal: { of: beacon, mass: 100, softening: 1 }
      rocks: { of: rock, mass: -3 }
      crowd: { mass: -0.06, softening: 0.3 }
    neighbours:
      home: { of: beacon, id: 0 }
      near: { of: rock, within: 20 }
    inputs:
      away: distance(home)
      clearance: min(20, min(distance(near)) - rock_size)
      heading: atan2(goal.y + rocks.y + crowd.y, goal.x + rocks.x + crowd.x)
      x: x + speed * cos(heading)
      y: y + speed * sin(heading)
record:
  every: 5
  values:
    arrived: mean(robot.away < 12)
    clearance: min(robot.clearance)
view:
  rock: { size: 2 * rock_size }
  beacon: { size: 3 }
  robot: { heading: heading, colour: away }
