"""What a folder of logged folds can teach."""

from dataclasses import dataclass, field
from pathlib import Path

from shapely.errors import ShapelyError
from tqdm import tqdm

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.formats.fold_log import Log, read_log
from foldback_core.types import Array
from foldback_monitor.lifts import Lift
from foldback_monitor.logged_lifts import logged_lift
from foldback_policy.training.hindsight import overshoots_in
from foldback_tools.logs.corrections import FILE, Correction, read_corrections
from foldback_tools.logs.folder_summary import logs_under

MAX_FOLDS = 1000
"""Of more, those whose names sort last are used, which are the latest that the server wrote."""


@dataclass(frozen=True)
class Lesson:
    """Of one fold."""

    log: str
    simulated: bool
    overshoots: Array
    """(S, 2) of each hand in each stage, or NaN, m."""
    agreed: list[Lift]
    """The lifts whose verdicts stand."""
    overruled: list[Lift]
    """Those that the operator corrected, with the operator's word."""


@dataclass
class Experience:
    lessons: list[Lesson] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """Why each other log teaches nothing."""


def _lesson(name: str, log: Log, correction: Correction) -> Lesson:
    lifts: dict[bool, list[Lift]] = {True: [], False: []}
    for number, verdict in enumerate(log.grasps, 1):
        word = correction.grasps.get(number)
        held = word == "held" if word else verdict.verified
        if lift := logged_lift(verdict, held):
            lifts[held == verdict.verified].append(lift)
    return Lesson(name, log.header.simulated, overshoots_in(log), lifts[True], lifts[False])


def _read(folder: Path, name: str, correction: Correction) -> Lesson | str:
    """The fold's lesson, or why it has none."""
    if correction.skip:
        return f"{FILE} skips it"
    try:
        log = read_log(folder / name, brief=True)
    except FoldBackError as error:
        return error.message
    if (last := max(correction.grasps, default=0)) > len(log.grasps):
        raise bad_input(f"{FILE} corrects grasp {last} of {name}, which has {len(log.grasps)}")
    if correction.grasps and log.damaged_lines:
        return "it has damaged lines, so its grasps may not be numbered as they were"
    try:
        lesson = _lesson(name, log, correction)
    except (FoldBackError, ShapelyError, ValueError, IndexError) as error:
        return f"its views or its plan cannot be read: {error}"
    if len(lesson.overshoots) or lesson.agreed or lesson.overruled:
        return lesson
    return "it keeps no view of a grasp or a stage: nothing was folded, or it is an older log"


def read_experience(folder: Path) -> Experience:
    """Raises `BAD_INPUT` if no log teaches anything. Simulated folds count only if none is real."""
    if not folder.is_dir():
        raise bad_input(f"{folder} is not a folder of logs")
    names = [path.relative_to(folder).as_posix() for path in logs_under(folder)]
    corrections, found = read_corrections(folder, set(names)), Experience()
    found.skipped = dict.fromkeys(names[:-MAX_FOLDS], f"it is not among the last {MAX_FOLDS:,}")
    for name in tqdm(names[-MAX_FOLDS:], "reading"):
        if isinstance(read := _read(folder, name, corrections.get(name, Correction())), str):
            found.skipped[name] = read
        else:
            found.lessons.append(read)
    if real := [lesson for lesson in found.lessons if not lesson.simulated]:
        simulated = (lesson.log for lesson in found.lessons if lesson.simulated)
        found.skipped |= dict.fromkeys(simulated, "it is simulated, and others are real")
        found.lessons = real
    if not found.lessons:
        name, reason = next(iter(found.skipped.items()))
        raise bad_input(f"no log in {folder} can be learned from. The first is {name}: {reason}")
    return found
