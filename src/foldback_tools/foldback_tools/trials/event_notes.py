"""Keeping a summary of each event of a trial, for its score and its pictures."""

from collections.abc import Iterable
from typing import Any

from foldback_core.events import Event, Observer


class EventNotes:
    """An `Observer` that notes each event, and then passes it on to the `observers`."""

    def __init__(self, observers: Iterable[Observer] = ()) -> None:
        self._observers = list(observers)
        self.summaries: list[dict[str, Any]] = []

    def __call__(self, event: Event) -> None:
        self.summaries.append(event.summary())
        for observer in self._observers:
            observer(event)
