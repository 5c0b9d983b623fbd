# yaml-language-server: $schema=../schemas/scenario.schema.json
#
# wall-follower.pep replayed on a log of its two sensors, with three gains side by side. The log is made up:
# the robot swings in toward the wall, and then passes an obstacle.
#
#   vesicle run examples/replay.yaml --out replayed
#
# replayed/traces.csv has the wheels' speeds for each row of the log, and replayed/report.html draws them. Expect
# the left wheel to start at 1.2, 1.4 and 1.6, and both wheels to be down to about 0.4 at time 3.
populations:
  robot:
    model: wall-follower.pep
    count: 3
    variables:
      time: 0
      gain: 1 + id
    constants: [target, cruise, gain]
    series: sensor-log.csv
    # The controller takes two steps to answer, so a row lasts two.
    cycle: 2

record:
  every: 2
  traces:
    robot: { replicas: [0, 1, 2], variables: [time, leftWheel, rightWheel] }
