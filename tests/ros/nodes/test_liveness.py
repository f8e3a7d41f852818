"""Which nodes are named when heartbeats stop."""

from unittest.mock import Mock

import pytest

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_ros.nodes import liveness


@pytest.mark.parametrize(
    ("silences", "message"),
    [
        ((0.1, 0.3, 3.1), "the executor node is dead"),
        ((3.1, 0.1, 2.9), "cut off: no heartbeat from camera, executor$"),
    ],
)
def test_every_node_that_fell_silent_is_named(monkeypatch, silences, message):
    node, clock, peers = Mock(), Mock(), []
    monkeypatch.setattr(liveness, "time", clock)
    for name, silence in zip(("camera", "policy", "executor"), silences, strict=True):
        peers.append(liveness.Peer(node, name, 3.0))
        clock.monotonic.return_value = 10 - silence
        _, _, on_beat, _ = node.create_subscription.call_args.args
        on_beat(None)
    clock.monotonic.return_value = 9.8
    liveness.require_all(peers)
    clock.monotonic.return_value = 10
    with pytest.raises(FoldBackError, match=message) as raised:
        liveness.require_all(peers)
    assert raised.value.code == ErrorCode.NODE_DEAD


@pytest.mark.parametrize(
    ("heard", "code", "message"),
    [
        (["one", "one", "two"], ErrorCode.NODE_DEAD, "started again meanwhile, as two"),
        (["one", "two", "one"], ErrorCode.ROBOT_NOT_READY, "runs 2 times, as one and two"),
    ],
)
def test_a_second_process_is_a_successor_or_a_twin(heard, code, message):
    node = Mock()
    peer = liveness.Peer(node, "policy", 3.0)
    on_process = node.create_subscription.call_args_list[0].args[2]
    for process in heard:
        on_process(Mock(data=process))
    with pytest.raises(FoldBackError, match=message) as raised:
        peer.require_one_process()
    assert raised.value.code == code
    peer.pin()
    on_process(Mock(data="two"))
    peer.require_one_process()
