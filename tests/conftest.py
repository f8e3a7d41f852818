"""No test, and no process that one starts, can reach the caller's ROS network or cache."""

import pytest

from foldback_ros.isolation import isolated


@pytest.fixture(scope="session", autouse=True)
def _never_the_callers_network():
    with isolated():
        yield


@pytest.fixture(scope="session", autouse=True)
def _never_the_callers_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield
