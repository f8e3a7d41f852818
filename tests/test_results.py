"""The results are what the records give, and the records are of one commit."""

import re
import subprocess
from pathlib import Path

import pytest
from scripts.results import measure as measuring
from scripts.results.__main__ import measure
from scripts.results.pages import current_pages
from scripts.results.records import read_records, write_bench
from scripts.results.rows import OUTSIDE, ROWS

from foldback_core.errors import FoldBackError

ROOT = Path(__file__).parents[1]


def commit(root, text):
    (root / "src/code.py").write_text(text)
    who = ["-c", "user.name=Test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "src"], [*who, "commit", "-m", "Change"]):
        subprocess.run(["git", *words], cwd=root, check=True, capture_output=True, timeout=60)


@pytest.fixture
def root(tmp_path):
    for folder in ("src", "docs"):
        (tmp_path / folder).mkdir()
    for page in ("README.md", "docs/results.md"):
        (tmp_path / page).write_text((ROOT / page).read_text())
    commit(tmp_path, "first")
    return tmp_path


@pytest.fixture
def ran(monkeypatch):
    """The jobs that were run. Towels are never neat, and nothing of `scripted` is."""
    jobs = []

    def made_up(job):
        jobs.append(job)
        neat = job.scene().garment != "towel" and job.row != "scripted"
        return {"seed": job.seed, "neat": neat, "worst_share": 0.5 if neat else 1.1}

    monkeypatch.setattr(measuring, "_fold", made_up)
    return jobs


def test_the_pages_are_what_the_records_give():
    stale = [path.name for path, text in current_pages(ROOT).items() if path.read_text() != text]
    assert not stale, f"run `python -m scripts.results --trials 0` to rewrite {stale}"


def test_the_docs_cite_no_commit_but_that_of_the_records():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    hashes = re.compile(r"(?<=commit )[0-9a-f]{7,40}\b|\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7}\b")
    cited = {found for page in pages for found in hashes.findall(page.read_text())}
    assert cited == {read_records(ROOT).commit} - {None}


def test_the_readme_and_the_page_show_the_trials_that_there_are(root, ran):
    measure(root, ["six"], 12, {}, 1)
    measure(root, ["scripted"], 6, {}, 1)
    readme, page = current_pages(root).values()
    assert "| Neat | 1.00 | 0.00 | 1.00 | 1.00 | 1.00 | 1.00 | 0.83 |" in readme
    assert "| All six | 12 | 0.83 | 0.55 to 0.95 |" in page
    assert "| `scripted` | 6 | 0.00 | 0.83 | 5 | 0 | 0.0625 |" in page
    assert "| Untidy, by under a quarter of a limit | 2 | 0 |" in page
    assert "--fold thirds" not in page


def test_every_row_makes_its_scenes_and_records_no_path(root, ran):
    measure(root, list(ROWS), 2, {flag: [root] for flag in OUTSIDE}, 1)
    assert {len(trials) for trials in read_records(root).trials.values()} == {2}
    assert not [file for file in root.glob("results/*") if "/" in file.read_text()]
    assert current_pages(root)[root / "docs/results.md"].count("not been measured.\n") == 1


def test_a_killed_run_repeats_only_the_trial_that_it_was_writing(root, ran):
    measure(root, ["six"], 3, {}, 1)
    (file := root / "results/six.jsonl").write_bytes(file.read_bytes()[:-20])
    measure(root, ["six"], 4, {}, 1)
    assert [job.seed % 100 for job in ran] == [0, 1, 2, 2, 3]
    assert len(read_records(root).trials["six"]) == 4


def test_trials_of_other_code_are_never_added(root, ran):
    measure(root, ["six"], 1, {}, 1)
    (root / "src/code.py").write_text("second")
    with pytest.raises(FoldBackError, match=r"commit src/code\.py first"):
        measure(root, ["six"], 2, {}, 1)
    commit(root, "second")
    with pytest.raises(FoldBackError, match="to measure afresh"):
        measure(root, ["six"], 2, {}, 1)
    assert len(ran) == 1


def test_a_row_that_lacks_its_outside_data_names_the_flag(root, ran):
    with pytest.raises(FoldBackError, match="meshes-sharp needs --arm-meshes"):
        measure(root, ["six", "meshes-sharp"], 1, {}, 1)
    assert not ran


def test_a_speed_that_could_not_be_measured_is_left_out(root):
    times = {"simple_dp3_ms": 120, "repair_ms": 40, "refine_ms": 30, "cloth_vs_cell_mujoco": None}
    write_bench(root, "abc1234", times)
    page = current_pages(root)[root / "docs/results.md"]
    assert "| 3.0 | 120 and 40 ms |" in page
    assert "cloth_vs_cell_mujoco" not in page


def test_a_marker_without_its_end_is_refused(root):
    (root / "README.md").write_text("<!-- generated: six -->\nProse that must not be lost.")
    with pytest.raises(FoldBackError, match="has no <!-- end -->"):
        current_pages(root)
