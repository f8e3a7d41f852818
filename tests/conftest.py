"""No test, and no process that one starts, can reach the caller's ROS network."""

import pytest

from foldback_ros.isolation import isolated


@pytest.fixture(scope="session", autouse=True)
def _never_the_callers_network():
    with isolated():
        yield
