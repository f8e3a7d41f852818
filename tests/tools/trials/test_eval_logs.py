from pathlib import Path

from support.command import run


def test_eval_keeps_logs_that_the_report_reads(tmp_path, capfd):
    words = "eval", "--trials=1", "--neat-only", "--method=scripted", "--garment=napkin", "--json"
    (tmp_path / "file").touch()
    assert "cannot write in the folder" in run(capfd, *words, "--out", tmp_path / "file").err
    (trial,) = run(capfd, *words, "--out", tmp_path).json["results"]
    (row,) = run(capfd, "report", tmp_path, "--json").json["results"]
    assert (row["log"], row["retries"]) == (Path(trial["log"]).name, trial["retries"])
    assert (row["outcome"] == "NEAT", row["simulated"]) == (trial["judged_neat"], True)
    assert (tmp_path / "report.html").read_text().count("<image ") == 2
