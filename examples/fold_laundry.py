"""Fold one simulated garment after another, without being told what each is, and put it aside.

Start the graph with `foldback up`. On a real cell, wait for a person in place of `next_garment`.
"""

import sys
from itertools import cycle, islice

from foldback_core.types import GARMENTS
from foldback_ros.client import connect
from foldback_ros.remote.simulator_controls import next_garment

count, neat = int(sys.argv[1]) if sys.argv[1:] else 10, 0
with connect() as robot:
    for category in islice(cycle(GARMENTS), count):
        next_garment(robot.node, category)
        outcome = robot.fold("auto", put_aside=True)
        print(f"{outcome.garment}: {outcome.code.name}, {outcome.message}", flush=True)
        neat += outcome.judged_neat
print(f"{neat} of {count} were judged neat")
