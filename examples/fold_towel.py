"""Fold a towel on a running graph (`foldback up`, or a launch file), printing what happens."""

from foldback_ros.client import connect

with connect() as robot:
    outcome = robot.fold("towel", on_event=lambda event: print(f"{event.kind}: {event.message}"))
print(f"{outcome.code.name}: {outcome.stages_completed} stages, {outcome.retries} retries")
raise SystemExit(outcome.code != 0)
