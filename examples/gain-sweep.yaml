# yaml-language-server: $schema=../schemas/scenario.schema.json
#
# A million PD controllers, one for each point of a 1,000 x 1,000 grid of two gains. Each has to bring a cart
# back to 0 in a gusty wind. All meet the very same gusts, so a better fitness is the gains' doing, and not luck.
#
#   vesicle run examples/gain-sweep.yaml --state sweep.arrow --state-variables kp,kd,fitness
#
#   import pandas
#   sweep = pandas.read_feather("sweep.arrow")
#   print(sweep.loc[sweep["cart.fitness"].idxmax()])
#
# Expect the best gains at about kp = 4.7 and kd = 3. For continuous time and no wind, control theory gives 5 and 3.2.
steps: 250
seed: 2
precision: f32

define:
  side: 1000
  dt: 0.02
  along(index): 10 * (index + 1) / side

populations:
  cart:
    count: 1_000_000
    variables:
      kp: along(floor(id / side))
      kd: along(id % side)
      x: 1
      speed: 0
      seenX: 0
      seenSpeed: 0
      force: 0
      fitness: 0
    constants: [kp, kd]
    inputs:
      # The third argument of the draw stands in for the replica, so all draw alike.
      speed: speed + dt * (force + normal(0, 0.5, 0))
      x: x + dt * speed
      fitness: fitness - dt * (x ^ 2 + 0.04 * force ^ 2)
      seenX: x
      seenSpeed: speed
      force: 0
    programs:
      - -kp * seenX - kd * seenSpeed -> force

record:
  every: 25
  values:
    best: max(cart.fitness)
    mean: mean(cart.fitness)
