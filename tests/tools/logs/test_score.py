"""`foldback score`, on rectangles whose IoU is known."""

import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

from foldback_core.errors import ErrorCode
from foldback_core.formats.fold_log import FoldLog, read_log
from foldback_core.progress import Progress
from foldback_core.robot.baxter import HOME
from foldback_core.robot.kinematics import hands_at
from foldback_core.settings import KeyActionSettings, Task
from foldback_core.types import Observation, Plan, RobotState
from foldback_learn.dataset import Dataset, DatasetInfo, Episode
from foldback_tools.logs.real_scores import logged_fold, read_references, score_fold
from foldback_tools.logs.report_page import render_report
from support.command import run
from support.spoiling import QUICK, result_or_one_line, spoilt

LOG = Path(__file__).parents[2] / "fixtures/fold_v1.jsonl"
FLAT, FOLDED = (0.5, -0.2, 0.9, 0.2), (0.5, 0.0, 0.7, 0.2)
ASIDE, MIRRORED = (0.6, 0.0, 0.8, 0.2), (0.5, -0.2, 0.7, 0.0)


def view(box):
    x, y = np.meshgrid(np.linspace(box[0], box[2], 30), np.linspace(box[1], box[3], 30))
    points = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, -0.14)]).astype(np.float32)
    state = RobotState(0.0, HOME, hands_at(HOME, np.zeros(2)))
    garment, table = np.ones(len(points), bool), np.array([0, 0, -0.145])
    return Observation(0.0, state, points, garment, table, points, points[:0], np.ones(3))


def two_stages(second_arm=0):
    actions = np.zeros((40, 2, 8))
    actions[5:15, :, 7] = actions[25:35, second_arm, 7] = 1
    return actions


def write_log(name, end=FOLDED, start=FLAT, run=2, rollbacks=(), code=ErrorCode.NONE, **task):
    log = FoldLog(Path("logs", f"{name}.jsonl"), Task(**{"garment": "apron"} | task))
    progress = Progress(KeyActionSettings(), [log])
    progress.emit("observed", "", observation=view(start))
    progress.stages_completed = int(name == "resumed")
    progress.plan = Plan(two_stages())
    progress.emit("planned", "")
    for stage in (1, 2):
        for _ in range(rollbacks.count(stage)):
            progress.emit("rolled_back", "")
        if stage <= run:
            progress.emit("stage_done", "")
            progress.stages_completed += 1
    progress.emit("observed", "", observation=view(end))
    progress.finish(code, "")


@pytest.fixture
def score(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    demos = Dataset.create(Path("demos"), DatasetInfo(garment="apron", source="drawn"))
    demos.add("elsewhere", Episode(two_stages(), {0: view((0.7, 0, 1.1, 0.4)), 40: view(ASIDE)}))
    demos.add("leftward", Episode(two_stages(1), {0: view(FLAT), 40: view(MIRRORED)}))
    demos.add("same", Episode(two_stages(), {0: view((0.5, -0.2, 0.9, 0.21)), 40: view(FOLDED)}))
    demos.add("unseen", Episode(two_stages(), {0: view(FLAT)}))

    def score(*words, typed="", logs="logs", reference="demos"):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return run(capfd, "score", logs, "--reference", reference, *words, "--json")

    return score


def test_the_metrics_pool_the_logs_and_the_operators_answers(score):
    write_log("a", rollbacks=(1, 2, 2))
    write_log("b", ASIDE)
    write_log("c", rollbacks=(2,))
    write_log("d", FLAT, run=1, rollbacks=(2, 2), code=ErrorCode.RETRIES_EXHAUSTED)
    FoldLog(Path("logs/e.jsonl"), Task(garment="apron"))
    done = score(typed="y\nYes\n" + "y\nwhat\ny\n" + "y\nn\n" + "y\n")
    results = done.json.pop("results")
    assert [each["iou"] for each in results] == pytest.approx([1, 1 / 3, 1, 1 / 4, 0], abs=0.01)
    assert [each["reference"] for each in results[:4]] == ["same"] * 4
    assert (results[4]["error_code"], done.json.pop("skipped")) == ("UNFINISHED", [])
    rates = {"fs": 1 / 5, "sc": 6 / 10, "rs": 2 / 4, "frs": 1 / 4, "iou": 31 / 60}
    assert done.json == pytest.approx({"trials": 5, "recoveries": 4, **rates}, abs=0.01)


def test_logs_that_are_no_trials_are_named_and_left_out(score):
    write_log("a")
    write_log("dry", dry_run=True)
    write_log("other", garment="towel")
    write_log("resumed")
    result = score("--yes", "logs/a.jsonl").json
    assert (result["trials"], result["fs"], len(result["skipped"])) == (1, 1, 3)
    done = score("--yes", logs="logs/other.jsonl")
    assert (done.status, "folds a 'towel'" in done.err) == (2, True)


def test_one_episode_can_be_the_reference_and_another_start_is_warned_of(score):
    write_log("a")
    done = score("--yes", reference="demos/episodes/elsewhere.safetensors")
    assert (done.json["fs"], "started unlike any reference" in done.err) == (0, True)
    done = score("--yes", reference="demos/episodes/unseen.safetensors")
    assert (done.status, "after its last place" in done.err) == (2, True)


def test_a_log_without_the_whole_last_view_is_scored_by_the_thinned_one(score):
    write_log("a", ASIDE)
    text, count = re.subn(r',"last_garment":.*\]', "", Path("logs/a.jsonl").read_text())
    Path("logs/a.jsonl").write_text(text)
    assert (count, score("--yes").json["iou"]) == (1, pytest.approx(1 / 3, abs=0.01))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("1.jsonl: y n", "utf-8"), ("# ç\r\n\r\n1: Yes, NO\r\n", "utf-8-sig"), ("1: yn", "utf-16")],
)
def test_stages_are_confirmed_by_a_file(score, text, encoding):
    write_log("1")
    Path("stages.yaml").write_text(text, encoding)
    assert score("--stages", "stages.yaml").json["sc"] == 0.5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: y", "ran 2 stages, but has 1 answers"),
        ("a: y y y", "has 3 answers"),
        ("b: y y", "a.jsonl ran 2 stages"),
        ("a: 2", "line 1: give y or n"),
        ("a: y y\na.jsonl: y n", "line 2: a.jsonl is there twice"),
        ("a y y", "a line for each log"),
        (None, "the input ended"),
    ],
)
def test_no_stage_is_confirmed_by_a_guess(score, text, cause):
    write_log("a")
    Path("stages.yaml").write_text(text or "")
    done = score(*("--stages", "stages.yaml") if text else ())
    assert (done.status, done.out, cause in done.err) == (2, "", True), done.err


def test_what_macos_leaves_in_a_folder_is_no_log_and_an_edited_log_is_refused(score):
    write_log("a", rollbacks=(1,))
    Path("logs/._a.jsonl").write_bytes(bytes(4096))
    assert score("--yes").json["trials"] == 1
    log = Path("logs/a.jsonl")
    log.write_text(log.read_text().replace('"stage":1', '"stage":-5'))
    done = score("--yes")
    assert (done.status, done.err.count("\n"), "stage is -5" in done.err) == (2, 1, True)


def thinned(value):
    """With short lists, so that most edits meet something other than a coordinate."""
    if isinstance(value, dict):
        return {key: thinned(each) for key, each in value.items() if key != "method"}
    return [thinned(each) for each in value[:4]] if isinstance(value, list) else value


def test_any_log_gives_a_score_and_a_page_or_one_line(score):
    _, demos = read_references(Path("demos/episodes/same.safetensors"))
    lines = (json.dumps(thinned(json.loads(line))) for line in LOG.read_bytes().splitlines())

    def scored(path):
        fold = logged_fold("a", log := read_log(path))
        return score_fold(fold, demos, [True] * fold.stages_run), render_report(log, "a")

    @settings(QUICK, max_examples=40)
    @given(spoilt("\n".join(lines).encode()))
    def check(data):
        if found := result_or_one_line(scored, Path("a.jsonl"), data):
            assert 0 <= found[0]["iou"] <= 1
            assert found[1].rstrip().endswith("</html>")

    check()
