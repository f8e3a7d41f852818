"""`make quick` runs nothing at all if its list names a file that is gone."""

from pathlib import Path

TESTS = Path(__file__).parent


def test_every_listed_file_exists():
    listed = (TESTS / "quick.txt").read_text().split()
    assert listed
    assert [name for name in listed if not (TESTS.parent / name.split("::")[0]).exists()] == []
