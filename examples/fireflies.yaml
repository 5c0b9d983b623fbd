# yaml-language-server: $schema=../schemas/scenario.schema.json
#
# Fireflies that come to flash together. Each one's charge grows until it passes 1, and it flashes. All
# see the swarm's glow through the skin, which hurries the late ones and holds back the early ones.
#
#   vesicle run examples/fireflies.yaml
#
# Expect about one in 20 to flash in any step at first. The run stops after some 200 steps, when
# four in five flash in the same step.
steps: 5000
seed: 3

skin:
  variables: { glow: 0 }
  inputs:
    glow: mean(fly.flash)

populations:
  fly:
    count: 10_000
    variables:
      charge: uniform(0, 1)
      rate: uniform(0.053, 0.054)
      threshold: 1
      flash: 0
      push: 0
    constants: [rate, threshold]
    inputs:
      charge: if(flash, 0, charge)
      push: rate - 0.15 * skin.glow * sin(2 * pi * charge)
      flash: 0
    programs:
      - push -> charge
      # With the charge as its enzyme, this fires once the charge exceeds the threshold.
      - threshold [charge ->] flash

stop: mean(fly.flash) > 0.8

record:
  values:
    flashing: mean(fly.flash)
