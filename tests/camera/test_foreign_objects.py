import re

import numpy as np
import pytest

from foldback_core.errors import ErrorCode, FoldBackError
from support.lit_tables import BLACK, BLUE, GREY, TOWEL, X, Y, box, look, table

BLUE_TOWEL = TOWEL, BLUE, 0.004
FROM_SPOT = np.hypot(X - 0.62, Y - 0.1)
CORNER = (X - 0.505) + (Y + 0.275)
THINGS = {
    "a phone": (box(0.62, 0.1, 0.07, 0.15), BLACK, 0.008),
    "a phone in the table's colour": (box(0.62, 0.1, 0.07, 0.15), GREY, 0.008),
    "a phone in the towel's colour": (box(0.62, 0.1, 0.07, 0.15), None, 0.009),
    "a remote over the edge": (box(0.59, 0.1, 0.22, 0.05), BLACK, 0.02),
    "keys": (box(0.62, 0.1, 0.03, 0.05), (0.8, 0.75, 0.6), 0.005),
    "a mug": (FROM_SPOT < 0.04, (0.95, 0.95, 0.9), 0.07),
    "a book": (box(0.64, 0.08, 0.15, 0.21), (0.7, 0.1, 0.1), 0.02),
}
CLOTH = {
    "a print": [(box(0.62, 0.1, 0.07, 0.15), BLACK, 0.0005)],
    "a small logo": [(box(0.62, 0.1, 0.03, 0.05), (0.8, 0.75, 0.6), 0.001)],
    "a pocket": [(box(0.62, 0.1, 0.12, 0.14), None, 0.006)],
    "a wrinkle": [(TOWEL, None, 0.02 * np.exp(-(((X - 0.62) / 0.02) ** 2) - (Y / 0.15) ** 4))],
    "a flap with a white back": [
        (TOWEL & (CORNER < 0.12), GREY, -0.004),
        (TOWEL & (CORNER >= 0.12) & (X < 0.625) & (Y < -0.155), (0.9, 0.9, 0.8), 0.004),
    ],
}


@pytest.mark.parametrize("thing", THINGS)
def test_a_thing_on_the_garment_is_refused_with_its_place(thing):
    with pytest.raises(FoldBackError) as refusal:
        look(table(BLUE_TOWEL, THINGS[thing])).require_clear_garment()
    assert refusal.value.code == ErrorCode.FOREIGN_OBJECT
    place = [float(number) for number in re.findall(r"-?\d\.\d\d", refusal.value.message)]
    where = THINGS[thing][0]
    assert place == pytest.approx([X[where].mean(), Y[where].mean()], abs=0.04)


@pytest.mark.parametrize("feature", CLOTH)
def test_what_belongs_to_the_cloth_is_no_foreign_object(feature):
    view = look(table(BLUE_TOWEL, *CLOTH[feature]))
    assert view.garment.any() and view.foreign is None


def test_a_phone_elsewhere_on_the_table_is_left_alone():
    view = look(table(BLUE_TOWEL, (box(1.0, 0.1, 0.07, 0.15), BLACK, 0.008)))
    assert view.foreign is None and view.garment_points[:, 0].max() < 0.86


@pytest.mark.parametrize("showing", [0.02, 0.04])
@pytest.mark.parametrize("color", [BLACK, (0.8, 0.7, 0.1)])
def test_a_phone_that_sticks_out_from_under_the_garment_is_refused(color, showing):
    edge = X[TOWEL].max()
    phone, bulge = (
        box(edge + showing - 0.075, 0.1, 0.15 + more, 0.07 + more) for more in (0, 0.03)
    )
    view = look(table(BLUE_TOWEL, (bulge & TOWEL, None, 0.009), (phone & ~TOWEL, color, 0.009)))
    with pytest.raises(FoldBackError) as refusal:
        view.require_clear_garment()
    assert refusal.value.code == ErrorCode.FOREIGN_OBJECT
