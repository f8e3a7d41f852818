import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from foldback_core.cell import TABLE_Z
from foldback_tools.data.exchange.flatnfold import IN_THE_AIR
from support.real_picks import AT_TABLE, EVENTS, picks, verdicts

pytestmark = pytest.mark.skipif(not EVENTS.exists(), reason=f"no real pick events at {EVENTS}")


def test_the_real_picks_parse_and_land_on_the_table_in_front_of_the_robot():
    found = np.concatenate([picks(0), picks(1)])
    assert len(found) >= 3573
    assert np.isfinite(found).all()
    spans = np.quantile(found[:, :2], [0.05, 0.95], axis=0)
    np.testing.assert_allclose(spans, [[0.50, -0.39], [0.95, 0.23]], atol=0.01)
    assert np.mean(found[:, 2] >= TABLE_Z + IN_THE_AIR) == pytest.approx(0.30, abs=0.01)
    low = found[found[:, 2] < AT_TABLE]
    assert np.mean(low[:, 0] > 0.6) == pytest.approx(0.78, abs=0.02)
    assert np.quantile(low[:, 2], [0.05, 0.5]) == pytest.approx([-0.167, -0.152], abs=0.004)
    tilts = np.degrees(np.arccos(-Rotation.from_quat(low[:, 3:7]).as_matrix()[:, 2, 2]))
    assert np.median(tilts) == pytest.approx(27, abs=2)


def test_our_baxter_reaches_most_real_picks_safely():
    reached, safe, from_home = np.concatenate([verdicts(a, every=15) for a in (0, 1)]).mean(axis=0)
    assert reached > 0.9
    assert safe > 0.85
    assert from_home > 0.78
