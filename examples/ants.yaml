# yaml-language-server: $schema=../schemas/scenario.schema.json
#
# Ants search for two heaps of food. One that finds some carries it home, and lays a scent that spreads
# and fades. The others follow the scent with two feelers.
#
#   vesicle run examples/ants.yaml --out trails
#   vesicle run examples/ants.yaml --set laid=0
#
# Expect the 500 ants to bring home about 8,000 loads, and about 1,100 without the scent.
# trails/report.html shows the trails form.
steps: 2000

define:
  laid: 1 # the scent that a laden ant leaves in a step
  speed: 0.5
  feeler: 2
  tipX(angle): x + feeler * cos(heading + angle)
  tipY(angle): y + feeler * sin(heading + angle)
  disc(cx, cy): (x - cx) ^ 2 + (y - cy) ^ 2 < 3 ^ 2
  trail: max(log(1 + scent) / 3, food) # for the view

# The nest is at (0, 0).
space: { size: [80, 80], origin: [-40, -40], wrap: true }

populations:
  ground:
    grid: [80, 80]
    position: [x, y]
    variables:
      food: disc(25, 10) or disc(-15, -25)
      scent: 0
    neighbours:
      next: { offsets: von-neumann }
      visitor: { of: ant, inside: true }
    inputs:
      scent: 0.97 * (scent + 0.05 * sum(next.scent - scent)) + laid * sum(visitor.laden)

  ant:
    count: 500
    position: [x, y]
    variables: { x: 0, y: 0, heading: 'uniform(-pi, pi)', laden: 0, arrives: 0, brought: 0 }
    neighbours:
      # `within` lets agents exchange less. It loses no site, whose centre is under 1 from all of its cell.
      here: { of: ground, at: [x, y], within: 1 }
      left: { of: ground, at: [tipX(0.6), tipY(0.6)], within: feeler + 1 }
      right: { of: ground, at: [tipX(-0.6), tipY(-0.6)], within: feeler + 1 }
    inputs:
      arrives: laden and disc(0, 0)
      brought: brought + arrives
      laden: here.food or (laden and not arrives)
      # A laden ant knows the way home, and turns about there. The others turn to the stronger scent.
      heading: >-
        if(laden, atan2(-y, -x), heading + pi * arrives
        + 0.6 * (left.scent - right.scent) / (left.scent + right.scent + 0.1)) + normal(0, 0.2)
      x: x + speed * cos(heading)
      y: y + speed * sin(heading)

record:
  every: 20
  values:
    brought: sum(ant.brought)
    laden: mean(ant.laden)

view:
  ground: { colour: trail, range: [0, 1] }
  ant: { heading: heading, colour: laden, size: 0.9 }
