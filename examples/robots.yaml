# yaml-language-server: $schema=../schemas/scenario.schema.json
#
# Robots share four rooms, each driven by obstacle-avoider.xml. Their eight range sensors see each other
# and the walls, which are what is black in robots.png: draw your own, of 128 by 128 pixels.
#
#   vesicle run examples/robots.yaml
#   vesicle run examples/robots.yaml --set sensors=0
#   vesicle run examples/robots.yaml --set side=512             larger rooms, with 32,768 robots
#   vesicle run examples/robots.yaml --replicas robot=8192      a crowd in the same rooms
#
# Expect the 2,048 robots to drive nearly 29 times a sensor's reach each, without a collision. With the
# sensors off they collide about 8,700 times, and the run warns that the sensors' programs cannot fire.
# With seeRobots=0 they see only the walls, and collide about 6,800 times.
steps: 500
precision: f32

define:
  side: 128 # of the map, in units of a sensor's reach
  density: 0.125
  sensors: 1
  seeRobots: 1
  radius: 0.15
  cell: side / 128
  # How near a robot's centre may come to another's, and to that of a wall's cell, taken as a disc.
  robotGap: 2 * radius
  wallGap: radius + cell * sqrt(0.5)

  # How far I can go along the unit vector (ux, uy) before I am within r of the point (dx, dy).
  ray(ux, uy, dx, dy, r): meets(ux * dx + uy * dy, r ^ 2 - (ux * dy - uy * dx) ^ 2)
  meets(along, halfChord2): if(along > 0 and halfChord2 > 0, max(along - sqrt(halfChord2), 0), far)
  far: 2 # out of reach
  toRobot(ux, uy): min(if(seeRobots and other.driving, ray(ux, uy, other.x - x, other.y - y, robotGap), far))
  toWall(ux, uy): min(if(ground.open < 0.5, ray(ux, uy, ground.x - x, ground.y - y, wallGap), far))
  range(ux, uy): if(sensors, min(toRobot(ux, uy), toWall(ux, uy), far), far)

  # For the view.
  wall: 1 - open
  speed: 0.03 * (leftWheel + rightWheel)

space: { size: [side, side] }

populations:
  map:
    grid: [128, 128]
    position: [x, y]
    images: { open: robots.png }

  robot:
    model: obstacle-avoider.xml
    count: floor(density * side ^ 2)
    position: [x, y]
    variables:
      x: uniform(0, side)
      y: uniform(0, side)
      heading: uniform(-pi, pi)
      # Unit vectors: (c, s) points ahead, and (u, v) 45 degrees to the left of that.
      c: 0
      s: 0
      u: 0
      v: 0
      clearance: 0
      driving: 0
      collisions: 0
      driven: 0
    neighbours:
      other: { within: 1 + robotGap }
      ground: { of: map, within: 1 + wallGap }
    inputs:
      # A robot that touches anything is picked up. It tries a place in each step, until one has room.
      clearance: >-
        min(min(if(other.driving or not driving, distance(other) - robotGap, far)),
        min(if(ground.open < 0.5, distance(ground) - wallGap, far)), far)
      collisions: collisions + (driving and clearance <= 0)
      driving: clearance > if(driving, 0, 0.5)
      # The body: the wheels and a little slip turn it, and it rolls on.
      heading: (heading + 0.25 * (rightWheel - leftWheel) + normal(0, 0.03)) % (2 * pi)
      c: cos(heading)
      s: sin(heading)
      u: (c - s) * sqrt(0.5)
      v: (c + s) * sqrt(0.5)
      x: if(driving, x + 0.03 * (leftWheel + rightWheel) * c, uniform(0, side))
      y: if(driving, y + 0.03 * (leftWheel + rightWheel) * s, uniform(0, side))
      driven: driven + driving * 0.03 * abs(leftWheel + rightWheel)
      front.distance: range(c, s)
      frontLeft.distance: range(u, v)
      left.distance: range(-s, c)
      backLeft.distance: range(-v, u)
      back.distance: range(-c, -s)
      backRight.distance: range(-u, -v)
      right.distance: range(s, -c)
      frontRight.distance: range(v, -u)

record:
  every: 10
  values:
    collisions: sum(robot.collisions)
    driven: mean(robot.driven)
  traces:
    robot: { replicas: [0, 1, 2], variables: [x, y, heading] }

view:
  map: { colour: wall }
  robot: { heading: heading, size: 1, colour: speed, range: [0, 0.06] } # drawn larger than life
