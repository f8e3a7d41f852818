"""Fixtures for tests across real node processes."""

import os
from pathlib import Path

import pytest

from foldback_ros.bringup.isolation import isolated
from foldback_ros.bringup.processes import NodeProcesses
from foldback_ros.bringup.workspace import activate

activate()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """These tests start several processes each, so one worker runs them all in turn."""
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.xdist_group("ros"))


@pytest.fixture
def domain():
    """An unused localhost domain for this test alone."""
    with isolated() as number:
        yield number


@pytest.fixture
def nodes(domain, monkeypatch):
    """Starts node processes, those of support/ too, and reaps them. A failure shows their text."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
    with NodeProcesses() as processes:
        yield processes
        for log in processes.folder.glob("*.log"):
            print(f"--- {log.stem}\n{processes.output(log.stem)}")


@pytest.fixture
def probe(domain):
    """A node in FoldBack's namespace that spins in the background of the test."""
    from foldback_ros.nodes.running import background_node

    with background_node("probe") as node:
        yield node
