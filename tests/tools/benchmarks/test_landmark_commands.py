"""`foldback train-landmarks` makes a model that `bench-landmarks` measures."""

import numpy as np

from foldback_garments.cuts import draw_outline
from foldback_garments.outline_file import write_outline
from support.command import run


def test_the_benchmark_tells_the_shipped_net_from_an_untrained_one(tmp_path, capfd):
    real, model = tmp_path / "outlines", tmp_path / "model"
    for number in (1, 2, 3):
        outline = draw_outline("tshirt", np.random.default_rng(number), (0.7, 0.6))
        write_outline(real / f"tshirt-{number}.json", outline)
    train = "train-landmarks", "--out", model, "--outlines", real, "--examples=2", "--json"
    assert run(capfd, *train, "--scenes=0", "--steps=1").json["real_outlines"] == 2
    assert run(capfd, *train, "--steps=0").status == 2
    bench = "bench-landmarks", "--outlines", real, "--turns=1", "--drawn=0", "--json"
    shipped = run(capfd, *bench).json["results"][-1]
    untrained = run(capfd, *bench, "--model", model).json["results"][-1]
    assert (shipped["clouds"], shipped["family"]) == (1, 1)
    assert shipped["within_3cm"] > 0.8 > untrained["within_3cm"]
