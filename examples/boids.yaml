# yaml-language-server: $schema=../schemas/scenario.schema.json
#
# Reynolds' boids (1987) steer by three rules: away from those that are too close (separation), along
# with the seven nearest (alignment), and toward the centre of all in sight (cohesion).
#
#   vesicle run examples/boids.yaml
#   vesicle run examples/boids.yaml --set separation=0
#
# Expect one direction (an order of 0.99), about 21 others in sight of a boid (company), and none with
# another nearer than 0.3 (crowded). Each rule is needed. Without separation, over 90% are crowded.
# Without alignment, the order stays near 0.06. Without cohesion, the company is about 9.
steps: 2000

define:
  side: 40
  separation: 0.02
  alignment: 0.2
  cohesion: 0.004
  speed: 0.2
  # A mean over nobody is NaN, so a boid that is alone flies straight on.
  steer(away, match, centre): >-
    separation * away + if(count(flock), alignment * match + cohesion * centre, 0)

space: { size: [side, side], wrap: true }

populations:
  boid:
    count: floor(side ^ 2 / 4)
    position: [x, y]
    variables:
      x: uniform(0, side)
      y: uniform(0, side)
      heading: uniform(-pi, pi)
      vx: speed * cos(heading)
      vy: speed * sin(heading)
      company: 0
      crowded: 0
    neighbours:
      close: { within: 1 }
      peer: { within: 3, nearest: 7 }
      flock: { within: 3 }
    inputs:
      heading: >-
        atan2(vy + steer(sum((y - close.y) / distance(close) ^ 2), mean(peer.vy - vy), mean(flock.y - y)),
        vx + steer(sum((x - close.x) / distance(close) ^ 2), mean(peer.vx - vx), mean(flock.x - x)))
        + normal(0, 0.05)
      vx: speed * cos(heading)
      vy: speed * sin(heading)
      x: x + vx
      y: y + vy
      company: count(flock)
      crowded: min(distance(close)) < 0.3

record:
  every: 10
  values:
    order: sqrt(mean(boid.vx) ^ 2 + mean(boid.vy) ^ 2) / speed
    company: mean(boid.company)
    crowded: mean(boid.crowded)

view:
  boid: { heading: heading, colour: company }
