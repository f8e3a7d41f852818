"""The FoldAll action, in its own process, against scripted roles and a garment that never goes."""

from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pytest
from foldback_msgs import srv

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import save_cell
from foldback_core.types import Inspection
from foldback_ros.bringup.graph import NodeSpec
from foldback_ros.client import FoldClient
from foldback_ros.messages.conversions import inspection_to_msg
from foldback_ros.nodes.running import spinning
from foldback_ros.remote.simulation import await_nodes
from support.laundry_views import CELL, TABLE
from support.scripted_cell import ScriptedCamera, ScriptedExecutor, ScriptedMonitor


class Critic(ScriptedMonitor):
    """Finds every fold untidy."""

    def __init__(self, **options):
        super().__init__(**options)
        self.serve(srv.Inspect, "monitor/inspect", self._inspect)

    def _inspect(self, request, response):
        outline, creases = np.zeros((0, 2)), np.zeros((0, 2, 2))
        found = Inspection(False, 0.3, "askew", outline, creases, outline, 0.002)
        response.inspection = inspection_to_msg(found)


class Claimed(ScriptedExecutor):
    def __init__(self, **options):
        super().__init__(**options)
        self.claims = set()

    def _command(self, request, response):
        self.claims.add(request.claim)
        super()._command(request, response)
        if request.kind == request.HOME:
            request.kind = request.BEGIN
            super()._command(request, response)


@pytest.fixture
def start(nodes, probe, tmp_path):
    def graph(cell):
        save_cell(cell, tmp_path / "cell.yaml")
        both = {"cell_file": str(tmp_path / "cell.yaml")}
        server = NodeSpec("fold_server", "foldback_ros.fold_server", both)
        policy = NodeSpec("policy", "support.scripted_policy", both)
        nodes.start([policy, server.given({"log_dir": str(tmp_path / "logs")})])
        camera, _, arms = map(stack.enter_context, map(spinning, (ScriptedCamera, Critic, Claimed)))
        camera.dense = np.vstack([camera.dense, TABLE])
        client = FoldClient(probe)
        await_nodes(probe, nodes)
        return SimpleNamespace(arms=arms, client=client)

    with ExitStack() as stack:
        yield graph
        nodes.stop(*nodes.running)


def test_each_garment_is_fed_back_under_one_claim_until_a_cancel(start, probe, tmp_path):
    graph, told = start(CELL), []

    def on_garment(handled):
        told.append(handled)
        if handled.number == 1:
            with pytest.raises(FoldBackError, match="another fold is running"):
                FoldClient(probe).fold()
        else:
            graph.client.cancel()

    outcome = graph.client.fold_all("cape", on_garment=on_garment)
    assert outcome.code == ErrorCode.CANCELED
    assert outcome.garments == tuple(told)
    assert outcome.message == f"the goal was canceled (0 stacked, {len(told)} rejected)"
    assert [(each.number, each.stacked, each.outcome.code) for each in told[:2]] == [
        (1, False, ErrorCode.UNTIDY),
        (2, False, ErrorCode.UNTIDY),
    ]
    assert len(graph.arms.claims) == 1
    assert len(list((tmp_path / "logs").iterdir())) >= 2


def test_a_cell_file_without_the_places_ends_the_goal_before_any_motion(start):
    graph = start(Cell())
    outcome = graph.client.fold_all()
    assert (outcome.code, graph.arms.motions) == (ErrorCode.BAD_INPUT, 0)
    assert "no place `laundry.pile`" in outcome.message
