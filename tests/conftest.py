"""No test, and no process that one starts, can reach the caller's ROS network or cache."""

from contextlib import ExitStack

import pytest

from foldback_ros.bringup.isolation import isolated


def pytest_configure(config):
    """Before collection, since importing rclpy chooses the middleware."""
    stack = ExitStack()
    stack.enter_context(isolated())
    config.add_cleanup(stack.close)


@pytest.fixture(scope="session", autouse=True)
def _never_the_callers_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield
