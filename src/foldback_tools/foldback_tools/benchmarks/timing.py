"""Timing several jobs side by side."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import median
from time import perf_counter
from typing import TypeVar

Name = TypeVar("Name")
Job = Callable[[], object]
Figures = dict[str, float | None]


@dataclass(frozen=True)
class Timer:
    rounds: int = 3
    clock: Callable[[], float] = perf_counter

    def __call__(self, jobs: Mapping[Name, Job]) -> dict[Name, float]:
        """Each job's median seconds. They take turns, so a change of load falls on all alike.

        A first round, which compiles and fills caches, is not counted.
        """
        times: dict[Name, list[float]] = {name: [] for name in jobs}
        for _ in range(1 + self.rounds):
            for name, job in jobs.items():
                start = self.clock()
                job()
                times[name].append(self.clock() - start)
        return {name: median(seconds[1:]) for name, seconds in times.items()}
