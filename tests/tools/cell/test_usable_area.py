import numpy as np

from foldback_core.cell import Cell
from foldback_tools.cell.usable_area import usable_area
from support import made_recordings
from support.lit_tables import look


def test_the_usual_camera_misses_a_corner_that_a_hand_reaches():
    area = usable_area(look(made_recordings.view(320)), Cell())

    def at(x, y):
        spot = np.abs(area.x - x).argmin(), np.abs(area.y - y).argmin()
        return area.in_view[spot], area.in_reach[spot]

    assert (at(0.7, 0), at(0.88, 0.42)) == ((True, True), (False, True))
    assert not area.in_reach.all()
    row = next(line for line in area.chart().splitlines() if line.startswith("x 0.90"))
    assert "# v" in row and "to +0.3" in row
