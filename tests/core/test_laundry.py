"""The loop over a pile, in a toy cell where each carry and each fold goes as it is told."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from foldback_core.cell import Cell, Laundry
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.events import Event, Outcome
from foldback_core.formats.cell_file import load_cell, save_cell
from foldback_core.laundry import loop
from foldback_core.laundry.logs import FoldLogs
from foldback_core.laundry.memory import RememberingCamera
from foldback_core.laundry.places import Layout
from foldback_core.settings import IngestSettings, Task
from foldback_core.types import GRIPPER, POSITION, Inspection, Preparation, Verdict
from support.laundry_views import AT_HOME, CELL, MIDDLE, TABLE, patch, view_of

PLACES = CELL.laundry
BESIDE = (0.68, -0.3)
NEAT = Inspection(True, 0.9, "neat", np.zeros((0, 2)), np.ones((2, 2, 2)), np.zeros((0, 2)), 0.002)


class Toy:
    """All the roles. `folds` says how each fold ends, and `takes` how many each lift brings."""

    def __init__(self, monkeypatch, count, folds=(), takes=(), hidden=False):
        self.counts = {"pile": count, "table": 0, "stack": 0, "rejects": 0}
        self.folds, self.takes, self.hidden = list(folds), list(takes), hidden
        self.carries, self.told, self.begun, self.table = [], [], 0, TABLE
        self.now, self.stop_at, self.stack_refusal, self.drops = AT_HOME, None, None, False
        self.carrying = None
        monkeypatch.setattr(loop, "fold", self.fold)

    def run(self, cell=CELL, **task):
        return loop.fold_all(Task(**task), cell, *[self] * 6, on_garment=self.told.append)

    def observe(self, settings, state, image=False):
        shown = min(self.counts["table"], 1 if self.hidden else 2)
        patches = [patch(MIDDLE), patch(BESIDE, sides=(0.15, 0.15))][:shown]
        for name in ("pile", "stack", "rejects"):
            if count := self.counts[name]:
                patches.append(patch(getattr(PLACES, name), 0.04 * count))
        return view_of(patches, state, self.table)

    def ingest_settings(self, task):
        return IngestSettings()

    def judge(self, before, after, arms):
        return tuple(Verdict(arm, 1.0, True, before.points, after.points) for arm in arms)

    def begin(self):
        self.begun += 1
        return self.now

    def state(self):
        return self.now

    def check(self, actions):
        pass

    def execute(self, actions, record=False):
        if len(self.carries) == self.stop_at:
            raise FoldBackError(ErrorCode.ESTOP, "the e-stop was pressed")
        self.now = replace(self.now, stamp=self.now.stamp + 1, hands=actions[-1])
        return self.now

    def roll_back(self, release):
        raise NotImplementedError

    def home(self):
        if aim := self.carrying:
            count = self.takes.pop(0) if aim == "table" and self.takes else 1
            self.counts["pile" if aim == "table" else "table"] -= count
            self.counts["table" if self.drops and aim == "stack" else aim] += count
        self.carrying = None
        self.now = replace(AT_HOME, stamp=self.now.stamp + 1)
        return self.now

    def prepare(self, task, view, aim, done):
        if aim == "fold":
            return Preparation("ready", "towel", "")
        if any(step.kind == "transfer" for step in done):
            return Preparation("ready", "towel", "")
        if aim == "stack":
            assert np.array_equal(done[0].creases, NEAT.creases)
            if self.stack_refusal:
                raise FoldBackError(self.stack_refusal, "out of reach")
        self.carrying = aim
        self.carries.append((aim, tuple(view.garment_points[:, :2].mean(axis=0).round(2))))
        actions = np.repeat(AT_HOME.hands[None], 20, axis=0)
        actions[:, 0, POSITION] = view.garment_points.mean(axis=0)
        actions[7:, 0, 2] += 0.1
        actions[6:15, 0, GRIPPER] = 1
        return Preparation("transfer", "towel", "carrying", actions=actions)

    def fold(self, task, camera, planner, monitor, executor, observers, resume, preparer, _):
        self.hidden, begun = False, self.begun
        view = camera.observe(IngestSettings(), executor.begin())
        assert self.begun == begun, "the watch would forget the pile"
        assert view.garment_points[:, :2].mean(axis=0) == pytest.approx(MIDDLE)
        try:
            preparer.prepare(task, view, "fold", [])
        except FoldBackError as error:
            return Outcome(error.code, error.message, 0, 0, 0)
        self.now = replace(self.now, hands=AT_HOME.hands + np.eye(8)[0] * 0.1)
        if code := self.folds.pop(0) if self.folds else ErrorCode.NONE:
            return Outcome(code, f"it ended with {code.name}", 0, 0, 0)
        for observer in observers:
            observer(Event("verdict", 0.0, "", 0, 0, 0, inspection=NEAT))
        self.home()
        return Outcome(ErrorCode.NONE, "neat", 2, 2, 0, judged_neat=True, garment="towel")

    @property
    def parked(self):
        return np.array_equal(self.now.hands, AT_HOME.hands)


def test_each_garment_is_taken_folded_and_stacked_or_rejected(monkeypatch):
    toy = Toy(monkeypatch, 3, folds=[ErrorCode.NONE, ErrorCode.UNFAMILIAR_GARMENT])
    outcome = toy.run()
    assert (outcome.code, outcome.message) == (0, "the pile is gone (2 stacked, 1 rejected)")
    ends = "stack", "rejects", "stack"
    assert toy.carries == [c for end in ends for c in (("table", PLACES.pile), (end, MIDDLE))]
    assert [(each.number, each.stacked) for each in toy.told] == [(1, True), (2, False), (3, True)]
    assert toy.told[1].outcome.code == ErrorCode.UNFAMILIAR_GARMENT
    assert outcome.garments == tuple(toy.told)
    assert toy.parked


@pytest.mark.parametrize("hidden", [False, True], ids=["at once", "while flattening"])
def test_a_second_garment_that_came_along_is_put_back(monkeypatch, hidden):
    toy = Toy(monkeypatch, 2, takes=[2], hidden=hidden)
    outcome = toy.run()
    assert toy.carries[:3] == [("table", PLACES.pile), ("pile", BESIDE), ("stack", MIDDLE)]
    assert (outcome.stacked, outcome.rejected, outcome.put_back) == (2, 0, 1)


def test_a_pair_that_never_comes_apart_ends_the_work(monkeypatch):
    toy = Toy(monkeypatch, 2)
    toy.counts |= {"pile": 0, "table": 30}
    toy.observe = lambda _, state, image: view_of([patch(MIDDLE), patch(BESIDE)], state)
    outcome = toy.run()
    assert outcome.code == ErrorCode.NO_PLAN
    assert "did not part one garment" in outcome.message


def test_a_neat_fold_that_cannot_be_stacked_is_rejected(monkeypatch):
    toy = Toy(monkeypatch, 1)
    toy.stack_refusal = ErrorCode.NO_PLAN
    (handled,) = toy.run().garments
    assert (handled.stacked, handled.outcome.message) == (False, "out of reach")
    assert toy.counts["rejects"] == 1


def test_a_thing_in_the_way_to_the_stack_ends_the_work_and_spares_the_fold(monkeypatch):
    toy = Toy(monkeypatch, 2)
    toy.stack_refusal = ErrorCode.MOTION_REFUSED
    assert toy.run().code == ErrorCode.MOTION_REFUSED
    assert (toy.counts["table"], toy.counts["rejects"], toy.parked) == (1, 0, True)


def test_a_fold_that_falls_on_its_way_is_not_counted_as_stacked(monkeypatch):
    toy = Toy(monkeypatch, 1)
    toy.drops = True
    (handled,) = toy.run().garments
    assert (handled.stacked, toy.counts["rejects"]) == (False, 1)
    assert "fell on its way" in handled.outcome.message


def test_a_garment_that_a_stop_left_on_the_table_comes_first(monkeypatch):
    toy = Toy(monkeypatch, 1)
    toy.counts["table"] = 1
    assert toy.run().stacked == 2
    assert [to for to, _ in toy.carries] == ["stack", "table", "stack"]


@pytest.mark.parametrize(
    "code", [ErrorCode.CANCELED, ErrorCode.WORKSPACE_ENTERED, ErrorCode.FOREIGN_OBJECT]
)
def test_nothing_moves_after_a_stop_during_a_fold(monkeypatch, code):
    toy = Toy(monkeypatch, 3, folds=[ErrorCode.NONE, code])
    outcome = toy.run()
    assert outcome.message == f"it ended with {code.name} (1 stacked, 0 rejected)"
    assert (outcome.code, len(toy.carries), toy.parked) == (code, 3, False)


@pytest.mark.parametrize("carry", [1, 2, 3, 4])
def test_a_stop_during_any_carry_ends_the_work(monkeypatch, carry):
    toy = Toy(monkeypatch, 3, folds=[ErrorCode.NONE, ErrorCode.UNTIDY])
    toy.stop_at = carry
    outcome = toy.run()
    assert (outcome.code, len(toy.carries)) == (ErrorCode.ESTOP, carry)
    assert outcome.stacked == (carry > 2)


def test_a_full_stack_ends_the_work_with_the_arms_parked(monkeypatch):
    toy = Toy(monkeypatch, 6)
    outcome = toy.run()
    assert outcome.code == ErrorCode.STACK_FULL
    assert "0.16 m high" in outcome.message
    assert outcome.message.endswith("(4 stacked, 0 rejected)")
    assert (toy.counts["pile"], toy.counts["table"], toy.parked) == (2, 0, True)


def with_laundry(**values):
    return CELL.model_copy(update={"laundry": PLACES.model_copy(update=values)})


@pytest.mark.parametrize(
    ("count", "cell", "code", "words"),
    [
        (9, CELL, ErrorCode.PILE_TOO_LARGE, "0.36 m high, and laundry.highest_pile is 0.3 m"),
        (0, CELL, ErrorCode.NO_GARMENT, "no cloth lies at laundry.pile"),
        (1, Cell(), ErrorCode.BAD_INPUT, "no place `laundry.pile`"),
        (1, with_laundry(rejects=None), ErrorCode.BAD_INPUT, "no place `laundry.rejects`"),
        (1, with_laundry(stack=(0.5, 1.4)), ErrorCode.BAD_INPUT, "laundry.stack is [0.5, 1.4]"),
        (1, with_laundry(rejects=(0.5, -0.9)), ErrorCode.BAD_INPUT, "0.15 m apart"),
        (1, with_laundry(pile=(0.6, 0.1)), ErrorCode.BAD_INPUT, "where garments are folded"),
    ],
)
def test_a_bad_start_is_refused_before_any_motion(monkeypatch, count, cell, code, words):
    toy = Toy(monkeypatch, count)
    outcome = toy.run(cell)
    assert (outcome.code, toy.now) == (code, AT_HOME)
    assert words in outcome.message
    assert outcome.message.endswith("(0 stacked, 0 rejected)")


def test_a_pile_that_spreads_over_the_table_is_too_large(monkeypatch):
    toy = Toy(monkeypatch, 1)
    toy.observe = lambda _, state, image: view_of([patch(PLACES.pile, sides=(0.9, 0.9))], state)
    assert toy.run().code == ErrorCode.PILE_TOO_LARGE


def test_a_pile_that_cannot_be_seen_is_not_taken_for_gone(monkeypatch):
    toy = Toy(monkeypatch, 0)
    toy.table = TABLE[TABLE[:, 1] > -0.7]
    assert toy.run().code == ErrorCode.VIEW_BLOCKED


def things_view(*patches):
    view = view_of(patches)
    nothing = np.zeros_like(view.garment)
    return replace(view, garment=nothing, pieces=None, obstacles=np.vstack(patches))


def test_a_pile_that_looks_like_a_thing_is_not_taken_for_gone(monkeypatch):
    toy = Toy(monkeypatch, 0)
    toy.observe = lambda *_: things_view(patch(PLACES.pile))
    outcome = toy.run()
    assert (outcome.code, toy.now) == (ErrorCode.FOREIGN_OBJECT, AT_HOME)
    assert "laundry.pile does not look like cloth" in outcome.message


def test_a_stack_that_the_robot_has_laid_is_cloth_and_a_thing_put_on_it_is_not():
    stack, beside = patch(PLACES.stack, 0.05), patch(MIDDLE)
    on_top = patch(PLACES.stack, 0.07, (0.08, 0.08))
    views = iter([things_view(stack), things_view(stack, beside), things_view(stack, on_top)])
    camera = RememberingCamera(SimpleNamespace(observe=lambda *_: next(views)), CELL)
    assert len(camera.observe(IngestSettings(), AT_HOME).obstacles) == len(stack)
    camera.laid_at("stack")
    for thing in (beside, on_top):
        view = camera.observe(IngestSettings(), AT_HOME)
        assert np.array_equal(view.obstacles, thing)
        assert Layout.of(view, CELL).height("stack") == pytest.approx(0.05)


def test_a_pile_that_a_wide_view_showed_is_cloth_until_it_is_forgotten_and_a_phone_on_it_is_not():
    pile, phone = patch(PLACES.pile, 0.05), patch(PLACES.pile, 0.055, (0.08, 0.08))
    wide = replace(view_of([pile], AT_HOME, TABLE), obstacles=phone)
    views = iter([things_view(pile), things_view(phone), things_view(pile)])
    camera = RememberingCamera(SimpleNamespace(observe=lambda *_: next(views)), CELL)
    camera.saw_pile(Layout.of(wide, CELL))
    assert len(camera.observe(IngestSettings(), AT_HOME).obstacles) < len(pile) / 2
    assert len(camera.observe(IngestSettings(), AT_HOME).obstacles) == len(phone)
    camera.forget_moved()
    assert len(camera.observe(IngestSettings(), AT_HOME).obstacles) == len(pile)


def test_a_fold_that_was_judged_neat_is_cloth_until_it_has_been_moved():
    fold = patch(MIDDLE, 0.03)
    camera = RememberingCamera(SimpleNamespace(observe=lambda *_: things_view(fold)), CELL)
    camera.saw_fold(view_of([fold], AT_HOME, TABLE))
    view = camera.observe(IngestSettings(), AT_HOME)
    assert (len(view.obstacles), len(Layout.of(view, CELL).loose)) == (0, 1)
    camera.forget_moved()
    assert len(camera.observe(IngestSettings(), AT_HOME).obstacles) == len(fold)


def test_the_camera_is_told_the_colours_that_the_pile_had_before_the_take(monkeypatch):
    toy, asked = Toy(monkeypatch, 1), []
    plain = toy.observe

    def observe(settings, *others):
        asked.append(settings.garment_colors)
        colors = (0x00F, 0xF00) if toy.counts["pile"] else ()
        return replace(plain(settings, *others), garment_colors=colors)

    toy.observe = observe
    toy.run()
    assert (asked[0], asked[-1]) == ((), (0x00F, 0xF00))


def test_a_thing_that_shows_on_the_pile_ends_the_work_before_the_next_take(monkeypatch):
    toy = Toy(monkeypatch, 2)
    plain = toy.observe

    def observe(*arguments):
        view = plain(*arguments)
        on_pile = (view.pieces > 0) & (view.points[:, 1] < -0.8)
        return replace(view, garment=on_pile, foreign=on_pile) if toy.counts["pile"] == 1 else view

    toy.observe = observe
    outcome = toy.run()
    assert (outcome.code, outcome.stacked, len(toy.carries)) == (ErrorCode.FOREIGN_OBJECT, 1, 2)


def test_a_dry_run_moves_nothing(monkeypatch):
    toy = Toy(monkeypatch, 2)
    outcome = toy.run(dry_run=True)
    assert (outcome.code, toy.now, len(toy.carries)) == (ErrorCode.NONE, AT_HOME, 1)


def test_the_places_survive_the_cell_file_and_are_left_out_of_one_without_them(tmp_path):
    save_cell(CELL, path := tmp_path / "cell.yaml")
    assert load_cell(path).laundry == PLACES != Laundry()
    save_cell(Cell(), path)
    assert "laundry" not in path.read_text()


def test_each_fold_gets_a_log_and_a_bad_folder_is_refused_at_once(tmp_path):
    logs = FoldLogs(tmp_path, Task())
    for kind in ("preparing", "started", "finished", "preparing", "started", "finished"):
        logs(Event(kind, 0.0, "", 0, 0, 0))
    paths = list(tmp_path.iterdir())
    assert [len(path.read_text().splitlines()) for path in paths] == [3, 3]
    with pytest.raises(FoldBackError, match="cannot write the logs"):
        FoldLogs(paths[0], Task())
