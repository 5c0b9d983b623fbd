"""Times REBOUND's tree on the bodies of a file, at the widest opening angle that meets an error.

usage: rebound-tree.py BODIES SOFTENING ERROR
BODIES holds x, y, z and the mass of each, in f64. It prints one JSON object.
"""
import json
import sys
import time

import numpy
import rebound

bodies = numpy.fromfile(sys.argv[1]).reshape(-1, 4)
softening, allowed = float(sys.argv[2]), float(sys.argv[3])
sample = range(0, len(bodies), len(bodies) // 1000)


def direct(target):
    ways = bodies[:, :3] - bodies[target, :3]
    return (bodies[:, 3] / ((ways**2).sum(axis=1) + softening**2) ** 1.5) @ ways


truth = numpy.array([direct(target) for target in sample])

simulation = rebound.Simulation()
simulation.root_size = 2.1 * abs(bodies[:, :3]).max()
simulation.gravity = "tree"
simulation.integrator = "leapfrog"
simulation.softening = softening
# The bodies stay where they are.
simulation.dt = 1e-30
for x, y, z, mass in bodies:
    simulation.add(m=mass, x=x, y=y, z=z)


def step(angle):
    simulation.opening_angle2 = angle**2
    start = time.perf_counter()
    simulation.steps(1)
    seconds = time.perf_counter() - start
    pulls = numpy.array([[each.ax, each.ay, each.az] for each in (simulation.particles[rank] for rank in sample)])
    errors = numpy.linalg.norm(pulls - truth, axis=1) / numpy.sqrt((truth**2).sum(axis=1).mean())
    return {"angle": angle, "seconds": seconds, "rms": numpy.sqrt((errors**2).mean()), "largest": errors.max()}


narrow, wide = 0.1, 1.0
for _ in range(6):
    middle = (narrow + wide) / 2
    narrow, wide = (middle, wide) if step(middle)["rms"] <= allowed else (narrow, middle)
best = min((step(narrow) for _ in range(3)), key=lambda each: each["seconds"])
print(json.dumps({**best, "version": rebound.__version__}))
