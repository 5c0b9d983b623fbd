# yaml-language-server: $schema=../schemas/scenario.schema.json
#
# Predators live on prey, and both are born and die. A prey inherits how bold it is, with a small
# mutation. Its births go as bold, and its risk of being caught as best ^ 2 + bold ^ 2. So it leaves the
# most young in its life at bold = best, whatever the numbers of prey and predators.
#
#   vesicle run examples/predators.yaml --out hunted
#   vesicle run examples/predators.yaml --set best=0.3
#
# Expect the mean of bold to fall from 1 to within 0.05 of best. The numbers swing widely at first, and
# then stay about 1,400 prey and 390 predators. Neither dies out with any seed from 0 to 9.
steps: 2000

define:
  side: 40
  best: 0.5
  risk: 0.3 * (best ^ 2 + bold ^ 2)

space: { size: [side, side], wrap: true }

populations:
  prey:
    count: side ^ 2
    position: [x, y]
    variables:
      x: uniform(0, side)
      y: uniform(0, side)
      bold: 1
      room: 0
      caughtBy: -1
      eaten: 0
    constants: [bold]
    neighbours:
      rival: { within: 1 }
      hunter: { of: predator, within: 1, nearest: 1 }
    inputs:
      room: 1 - count(rival) / 8 # a crowd has fewer young
      # A catch stays for a step, so that its hunter can sense it.
      eaten: caughtBy >= 0
      caughtBy: if(count(hunter) and uniform(0, 1) < risk, hunter.id, -1)
      x: x + (caughtBy < 0) * uniform(-1, 1)
      y: y + (caughtBy < 0) * uniform(-1, 1)
    dies: eaten
    divides:
      when: uniform(0, 1) < 0.25 * bold * room
      child: { bold: 'bold + normal(0, 0.03)', caughtBy: -1 }

  predator:
    count: floor(side ^ 2 / 10)
    position: [x, y]
    variables:
      x: uniform(0, side)
      y: uniform(0, side)
      energy: uniform(1, 4)
    neighbours:
      near: { of: prey, within: 2.5 } # its reach, and the step that it has made since the catch
    inputs:
      energy: energy + sum(near.caughtBy == id) - 0.25
      x: x + uniform(-1, 1)
      y: y + uniform(-1, 1)
    dies: energy <= 0
    divides:
      when: energy > 8
      parent: { energy: energy / 2 }
      child: { energy: energy / 2 }

record:
  every: 10
  values:
    prey: count(prey)
    predators: count(predator)
    bold: mean(prey.bold)

view:
  prey: { colour: bold, range: [0, 1.2], size: 0.35 }
  predator: { size: 0.5 }
