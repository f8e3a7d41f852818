import base64
import io
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from foldback_core.errors import ErrorCode
from foldback_core.formats.fold_log import FoldLog, read_log
from foldback_core.settings import Task
from foldback_tools.logs import folder_summary
from foldback_tools.logs.real_scores import logged_fold, why_no_trial
from support.command import run
from support.told_fold import tell, tell_inspected

MARKUP = '</pre></title><script>alert("{{ 7*7 }}")</script><img src=x>'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def drawn(self, tag, kind):
        return [each for name, each in self.tags if (name, each.get("class")) == (tag, kind)]


@pytest.fixture
def log(tmp_path):
    tell([FoldLog(tmp_path / "fold.jsonl", Task())])
    return tmp_path / "fold.jsonl"


def test_the_page_shows_what_was_seen_planned_judged_and_retried(log, capfd):
    assert run(capfd, "report", log, "--json").json["events"] == 7
    page = Page(log.with_suffix(".html"))
    for words in (
        "left: failed, probability 0.03",
        "Retries: 1",
        "Duration: 4 s",
        "(0.800, 0.200)",
    ):
        assert words in page.text
    assert page.drawn("path", "garment")[0]["d"].count("M") > 100
    assert page.drawn("polyline", "editable")[0]["points"].startswith("-250 -700 ")
    disc = page.drawn("circle", "failed")[0]
    assert (disc["transform"], float(disc["r"])) == ("translate(-250 -800)", 25)
    assert page.drawn("path", "rejected")[0]["d"] == "M-240 -800h0"
    assert not [each for _, each in page.tags if "src" in each or "href" in each]


def test_a_users_text_stays_text(tmp_path, capfd):
    log = tmp_path / "<img src=x>.jsonl"
    tell([FoldLog(log, Task(garment=MARKUP))], MARKUP, ErrorCode.UNKNOWN_GARMENT)
    run(capfd, "report", log)
    page = Page(log.with_suffix(".html"))
    assert f"UNKNOWN_GARMENT: {MARKUP}" in page.text
    assert not {"script", "img"} & {tag for tag, _ in page.tags}


@pytest.mark.parametrize("lines", [1, 4])
def test_a_killed_fold_is_reported_as_unfinished(log, capfd, lines):
    log.write_text("".join(log.read_text().splitlines(True)[:lines]) + '{"kind":"jud')
    assert run(capfd, "report", log).status == 0
    text = Page(log.with_suffix(".html")).text
    assert "Unfinished" in text
    assert f"left out: line {lines + 1}." in text


def test_the_page_never_replaces_the_log(log, capfd):
    before = log.read_bytes()
    assert run(capfd, "report", log, "--out", log).status == 2
    assert log.read_bytes() == before


@pytest.mark.parametrize("neat", [True, False])
def test_the_page_opens_with_the_verdict_and_the_stage_that_went_wrong(tmp_path, capfd, neat):
    tell_inspected([FoldLog(log := tmp_path / "fold.jsonl", Task())], neat)
    run(capfd, "report", log)
    page = Page(log.with_suffix(".html"))
    opening = page.text[: page.text.index("Started")]
    assert ("Neat, quality 0.90" if neat else "Untidy, quality 0.20") in opening
    assert "Before" in opening and "After" in opening and page.drawn("polygon", "expected")
    assert ("What went wrong, stage 1: it sticks out" in opening) != neat


@pytest.mark.parametrize("neat", [True, False])
def test_a_log_gives_the_inspectors_word_on_each_stage_and_the_recognised_garment(tmp_path, neat):
    tell_inspected([FoldLog(path := tmp_path / "fold.jsonl", Task(garment="auto"))], neat)
    assert logged_fold("fold", log := read_log(path)).judged == (neat,)
    assert not why_no_trial(log, "towel") and why_no_trial(log, "pants")


@pytest.mark.parametrize("simulated", [True, False])
def test_a_report_says_that_a_fold_was_simulated_only_if_it_was(tmp_path, capfd, simulated):
    tell([FoldLog(log := tmp_path / "fold.jsonl", Task(), simulated)])
    assert run(capfd, "report", log, "--json").json["simulated"] == simulated
    assert ("Simulated" in log.with_suffix(".html").read_text()) == simulated


def marked(page, kind):
    """The bounds, in metres, of the last region that is marked so."""
    drawn = page.drawn("path", f"mark {kind}")[-1]["d"]
    xy = np.array(re.findall(r"-?\d+", drawn), float).reshape(-1, 2)[:, ::-1] / -1000
    return [*xy.min(axis=0), *xy.max(axis=0)] if len(xy) else []


def test_an_untidy_folds_photograph_marks_the_cloth_that_is_out_of_place(tmp_path, capfd):
    tell_inspected([FoldLog(log := tmp_path / "fold.jsonl", Task())], neat=False)
    run(capfd, "report", log)
    page = Page(log.with_suffix(".html"))
    assert len(page.drawn("image", None)) == 3
    # The far half should have been folded onto the near half.
    assert marked(page, "outside") == pytest.approx([0.69, -0.27, 0.83, 0.27], abs=0.015)
    assert not marked(page, "raised")


def test_a_photograph_is_from_above_with_the_robot_below(tmp_path):
    tell_inspected([FoldLog(log := tmp_path / "fold.jsonl", Task())], neat=True)
    photo = read_log(log).entries[0].photo
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(photo.jpeg))), int)

    def color(*place):
        return pixels[
            tuple((np.subtract(photo.corner, place) / photo.side * len(pixels)).astype(int))
        ]

    assert color(0.81, 0.25) == pytest.approx([0, 255, 0], abs=20)
    assert color(0.55, 0.25) == pytest.approx([255, 0, 0], abs=20)
    assert color(0.81, -0.25) == pytest.approx([255, 0, 0], abs=20)
    assert color(0.85, 0.25) == pytest.approx([128] * 3, abs=20)


@pytest.fixture
def day(tmp_path):
    """Two neat folds, an untidy one, one that was stopped, and one that was killed."""
    day = tmp_path / "day"
    tell_inspected([FoldLog(day / "a.jsonl", Task(garment="auto"))], neat=True)
    tell_inspected([FoldLog(day / "later/b.jsonl", Task())], neat=True, color=False)
    tell_inspected([FoldLog(day / "c.jsonl", Task())], neat=False)
    shutil.copy(Path(__file__).parents[2] / "fixtures/fold_v1.jsonl", day / "old.jsonl")
    FoldLog(day / "killed.jsonl", Task(garment="pants"), simulated=True)
    return day


def test_a_folder_gives_rates_causes_and_a_picture_before_and_after(day, capfd):
    result = run(capfd, "report", day, "--json").json
    assert (result["folds"], result["judged_neat"], result["simulated_folds"]) == (5, 0.4, 1)
    assert (result["grasp_failure"], result["retried_folds"]) == (0.5, 1)
    causes = {each["cause"]: each["folds"] for each in result["causes"]}
    assert causes == {"UNTIDY": 1, "CUFF": 1, "UNFINISHED": 1}
    groups = [(each["garment"], each["judged_neat"]) for each in result["groups"]]
    assert groups == [("towel", 0.5), ("pants", 0)]
    page = Page(day / "report.html")
    assert "2 of 5 folds were judged neat" in page.text
    assert len(page.drawn("image", None)) == len(page.drawn("path", "garment")) == 4
    assert marked(page, "outside")[0] == pytest.approx(0.69, abs=0.005)
    assert run(capfd, "report", day).out.startswith("2 of 5 folds (1 simulated) were judged neat")


def test_a_folders_other_files_and_dry_runs_are_named_and_left_out(day, capfd):
    (day / "empty.jsonl").touch()
    (day / "notes.jsonl").write_text('{"note": 1}')
    (day / "._a.jsonl").write_bytes(b"\0")
    tell([FoldLog(day / "dry.jsonl", Task(dry_run=True))])
    result = run(capfd, "report", day, "--json").json
    assert result["folds"] == 5
    assert [row["log"] for row in result["skipped"]] == ["dry.jsonl", "empty.jsonl", "notes.jsonl"]


def test_a_users_text_stays_text_on_a_folders_page(tmp_path, capfd):
    day = tmp_path / "<script>"
    tell([FoldLog(day / "<img src=x>.jsonl", Task(garment=MARKUP))], MARKUP, ErrorCode.NO_PLAN)
    (day / "<img src=y>.jsonl").touch()
    run(capfd, "report", day)
    page = Page(day / "report.html")
    assert MARKUP in page.text
    assert not {"script", "img"} & {tag for tag, _ in page.tags}


def test_a_damaged_photograph_gives_way_to_the_points(day, capfd):
    (day / "a.jsonl").write_text(
        re.sub(r'"jpeg":"[^"]*', '"jpeg":"AAA', (day / "a.jsonl").read_text())
    )
    assert run(capfd, "report", day).status == 0
    assert len(Page(day / "report.html").drawn("path", "garment")) == 6


def test_a_folder_is_refused_if_it_has_no_log_or_too_many(day, capfd, monkeypatch):
    (day / "none").mkdir()
    assert "holds no log" in run(capfd, "report", day / "none").err
    assert "a log's name" in run(capfd, "report", day, "--out", day / "a.jsonl").err
    monkeypatch.setattr(folder_summary, "MAX_LOGS", 4)
    assert "over 4 logs" in run(capfd, "report", day).err
