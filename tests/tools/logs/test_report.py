from html.parser import HTMLParser

import pytest

from foldback_core.errors import ErrorCode
from foldback_core.formats.fold_log import FoldLog, read_log
from foldback_core.settings import Task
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
