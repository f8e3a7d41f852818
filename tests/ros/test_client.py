"""The client never leaves a goal running, whatever becomes of the server's answers."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from foldback_msgs.action import Fold
from rclpy.action import ActionServer, CancelResponse

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_ros import client as client_module
from foldback_ros.client import FoldClient
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.running import spinning
from foldback_ros.nodes.waiting import holds_within

PATIENCE = 30


class EndlessServer(FoldBackNode):
    """Its folds end only when canceled."""

    def __init__(self, **options):
        super().__init__("fold_server", **options)
        self.running, self.canceled = threading.Event(), threading.Event()
        ActionServer(
            self, Fold, "fold", self._fold, cancel_callback=lambda _: CancelResponse.ACCEPT
        )

    async def _fold(self, handle):
        self.running.set()
        await self.in_thread(lambda: holds_within(lambda: handle.is_cancel_requested, PATIENCE))
        handle.canceled()
        self.canceled.set()
        return Fold.Result(error_code=int(ErrorCode.CANCELED))


@pytest.fixture
def server(domain):
    with spinning(EndlessServer) as node:
        yield node


@pytest.fixture
def client(probe):
    return FoldClient(probe)


def goal_service(client):
    return next(each for each in client.node.clients if each.srv_name.endswith("send_goal"))


def test_a_goal_whose_acceptance_is_lost_is_canceled_by_its_id(server, client, monkeypatch):
    monkeypatch.setattr(client_module, "_ANSWER_SECONDS", 2.0)
    monkeypatch.setattr(goal_service(client), "get_pending_request", {}.__getitem__)
    with pytest.raises(FoldBackError, match="the goal to be accepted"):
        client.fold()
    assert server.canceled.wait(PATIENCE)


def test_a_cancel_that_overtakes_its_goal_still_stops_it(server, client, monkeypatch):
    send = goal_service(client).call_async

    def send_late(request):
        client.cancel()
        assert not server.running.wait(0.2)
        return send(request)

    monkeypatch.setattr(goal_service(client), "call_async", send_late)
    assert client.fold(timeout=PATIENCE).code == ErrorCode.CANCELED


def test_a_timeout_cancels_the_goal(server, client):
    with pytest.raises(FoldBackError, match="the fold to end"):
        client.fold(timeout=0.1)
    assert server.canceled.is_set()


def test_a_cancel_while_there_is_no_server_yet_sends_no_goal(client):
    with ThreadPoolExecutor() as pool:
        fold = pool.submit(client.fold)
        assert not wait([fold], 0.3).done
        client.cancel()
        with spinning(EndlessServer) as server:
            assert fold.result(PATIENCE).code == ErrorCode.CANCELED
            assert not server.running.is_set()
