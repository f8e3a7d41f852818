"""What every reader of another format is given, and what it gives back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError, bad_input
from foldback_core.settings import IngestSettings
from foldback_core.types import GRIPPER, LEFT, RIGHT, Cloud, CloudFrame
from foldback_learn.dataset import DatasetInfo, Episode
from foldback_tools.data.recordings import Recording, episode_of

MAX_EPISODES = 100_000
_MOST_CROSSED = 0.75
"""No fold keeps the hands crossed for a greater share of its steps."""


@dataclass(frozen=True, eq=False)
class Request:
    """What the user asked to import, and said of it."""

    root: Path
    garment: str
    cell: Cell = field(default_factory=Cell)
    empty_table: Cloud | None = None
    frame: CloudFrame = "base"
    fps: float | None = None
    invert_grippers: bool = False
    keep_unfolding: bool = False
    gripper_range: tuple[float, float] | None = None
    """A gripper's value when it is open, and when it is closed."""
    notes: list[str] = field(default_factory=list)
    """What was assumed or left out while the episodes were read."""

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def name_of(self, path: Path) -> str:
        """The episode's name for a file or folder at or under `root`."""
        return "-".join(path.relative_to(self.root).parts) or path.name

    def episode(self, recording: Recording) -> Episode:
        def cloud(index: int) -> Cloud:
            if (found := recording.cloud(index)).colors is None:
                self.note("read no colour for some clouds, in which flat cloth may be missed")
            return found

        noting = replace(recording, cloud=cloud)
        episode = episode_of(noting, self.cell, IngestSettings(), self.empty_table)
        if not episode.actions[..., GRIPPER].any():
            raise bad_input("neither gripper ever closes")
        if (episode.actions[:, LEFT, 1] < episode.actions[:, RIGHT, 1]).mean() > _MOST_CROSSED:
            raise bad_input(
                "its left hand stays to the right of its right hand: the arms are swapped, "
                "or the poses are not in the cell's base frame"
            )
        return episode


@dataclass(frozen=True, eq=False)
class Source:
    """An opened source. Nothing large has been read yet."""

    episodes: Sequence[tuple[str, Callable[[], Episode]]]
    """Each one's name, and how to read it, which raises `FoldBackError` if it is broken."""
    notes: Sequence[str] = ()
    """What was assumed or left out."""
    exported: DatasetInfo | None = None
    """The data set that `foldback export` made this from, if it did."""


@contextmanager
def reading(what: object, remedy: str = "") -> Iterator[None]:
    """Name `what` in whatever a library raises: on damaged files, theirs raise all kinds."""
    try:
        yield
    except FoldBackError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:300].rstrip(".") or type(error).__name__
        raise bad_input(f"cannot read {what}: {cause}{remedy}") from None


def check_count(count: int, path: Path) -> None:
    if not 0 < count <= MAX_EPISODES:
        raise bad_input(f"{path} has {count:,} episodes; 1 to {MAX_EPISODES:,} can be read")
