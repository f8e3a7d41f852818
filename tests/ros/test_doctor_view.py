"""What the doctor says of the table, given the camera's cloud."""

import re
from unittest.mock import Mock

import pytest

from foldback_core.cell import Cell
from foldback_core.errors import FoldBackError
from foldback_core.formats.cell_file import save_cell
from foldback_core.robot.baxter import HOME
from foldback_tools.cell import checkup_live
from support.lit_tables import BLACK, BLUE, TOWEL, box, table


def test_the_doctor_looks_as_a_fold_does(tmp_path):
    save_cell(Cell(), file := tmp_path / "cell.yaml")

    def look(*layers):
        live = Mock(cloud=lambda: table(*layers, light=0.8), joints=lambda: HOME)
        return checkup_live._look(live, file, None)

    towel = TOWEL, BLUE, 0.004
    assert "would find none" in checkup_live._garment(look())
    assert re.search(r"from x 0\.5[01] to 0\.8[56]", checkup_live._garment(look(towel)))
    assert "x 0.70  " in checkup_live._area(look(towel), file)
    with pytest.raises(FoldBackError, match="fills the workspace"):
        checkup_live._garment(look((box(0.7, 0, 0.7, 1.2), BLUE, 0.003)))
    with pytest.raises(FoldBackError, match="foreign object"):
        checkup_live._garment(look(towel, (box(0.6, 0.1, 0.07, 0.15), BLACK, 0.008)))
