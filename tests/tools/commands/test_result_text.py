import pytest

from foldback_tools.commands.folding.result_text import print_evaluation, print_fold


@pytest.mark.parametrize(
    ("neat", "code", "headline"),
    [
        (True, "NONE", "is folded neatly."),
        (False, "NONE", "is folded, but not neatly."),
        (False, "UNTIDY", "is not folded neatly: it sticks out."),
    ],
)
def test_a_fold_gives_one_result_first_and_labels_the_papers(capsys, neat, code, headline):
    print_fold({"neat": neat, "success": not neat, "error_code": code, "message": "it sticks out"})
    first, *rest = capsys.readouterr().out.splitlines()
    assert first == f"Result: the simulated garment {headline}"
    assert [line for line in rest if "success" in line] == [f"  paper's success: {not neat}"]


def test_an_evaluation_counts_its_neat_folds_first(capsys):
    print_evaluation({"trials": 2, "fs": None, "results": [{"neat": True}, {"neat": False}]})
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "Result: 1 of 2 simulated folds ended neat."
    assert lines[-1] == "  paper's fs: n/a"
