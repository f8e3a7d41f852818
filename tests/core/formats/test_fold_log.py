import signal
import subprocess
import sys
from pathlib import Path

import pytest

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.fold_log import MAX_LINES, FoldLog, read_log
from foldback_core.settings import Task
from support.told_fold import FAILED_PICK, tell

TESTS = Path(__file__).parents[2]
FIXTURE = TESTS / "fixtures/fold_v1.jsonl"
KINDS = ["started", "observed", "planned", "judged", "rolled_back", "repaired", "finished"]
KILLED = """
import os, pathlib, sys
from support.told_fold import tell
from foldback_core.formats.fold_log import FoldLog
from foldback_core.settings import Task
kill = lambda event: event.kind == "judged" and os.kill(os.getpid(), 9)
tell([FoldLog(pathlib.Path(sys.argv[1]), Task()), kill])
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "fold.jsonl"


def kinds(path):
    return [entry.kind for entry in read_log(path).entries]


def check_contents(log):
    _, _, planned, judged, _, repaired, finished = log.entries
    assert (log.header.task["seed"], log.damaged_lines) == (7, ())
    assert planned.plan.key_points[0].position == (0.8, 0.25, -0.14)
    assert [len(part) for part in judged.plan.parts(0).values()] == [2, 9, 15]
    assert [(v.arm, v.verified) for v in judged.verdicts] == [(0, False), (1, True)]
    assert repaired.failed_picks == [FAILED_PICK]
    tried = [(each.status, each.score) for each in repaired.candidates]
    assert tried == [("chosen", 0.7), ("valid", 0.5), ("rejected", None)]
    assert (finished.code, finished.message) == ("CUFF", "a\u2028b\nç")


def test_what_was_told_is_read_back(path):
    tell([FoldLog(path, Task(seed=7))], "a\u2028b\nç", ErrorCode.CUFF)
    check_contents(read_log(path))


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_version_1_is_read(path, encoding, newline):
    path.write_text(FIXTURE.read_text("utf-8"), encoding, newline=newline)
    check_contents(read_log(path))


def test_a_killed_fold_leaves_every_event_so_far(path):
    killed = subprocess.run([sys.executable, "-c", KILLED, path], cwd=TESTS, timeout=120)
    assert killed.returncode == -signal.SIGKILL
    assert kinds(path) == KINDS[:4]


def test_damaged_lines_are_named_and_the_rest_is_kept(path):
    lines = FIXTURE.read_bytes().split(b"\n")
    path.write_bytes(b"\n".join([*lines[:3], b"\x00\xff", *lines[4:7], lines[7][:40]]))
    assert read_log(path).damaged_lines == (4, 8)
    assert kinds(path) == [*KINDS[:2], *KINDS[3:6]]


def test_a_failing_disk_does_not_end_the_fold(path, caplog):
    log = FoldLog(path, Task())
    path.unlink()
    path.mkdir()
    events = []
    tell([log, events.append])
    assert [event.kind for event in events] == KINDS
    assert len(caplog.records) == 1
    with pytest.raises(FoldBackError, match="cannot write the log"):
        FoldLog(path, Task())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace('"version":1', '"version":2'), "not a version 1 log"),
        (lambda text: "version: 1", "not a fold's log"),
        (lambda text: " \n", "not a fold's log"),
        (lambda text: text + "\n" * MAX_LINES, "the limit is 5,000"),
        (lambda text: text.replace('"stage":1', '"stage":-5'), r"line \d: stage is -5"),
        (lambda text: text.replace('"retries":1', '"retries":-1'), "retries is -1"),
        (lambda text: text.replace('"garment":[[', '"garment":[[1e300,0,0],['), "1e.300 m from"),
    ],
)
def test_other_files_are_refused(path, change, cause):
    path.write_text(change(FIXTURE.read_text("utf-8")), "utf-8")
    with pytest.raises(FoldBackError, match=cause):
        read_log(path)
