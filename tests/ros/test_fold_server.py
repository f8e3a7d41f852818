"""The Fold action, in its own process, against scripted roles."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from foldback_msgs.action import Fold
from foldback_msgs.srv import MakePlan
from rclpy.action import ActionClient

from foldback_core.cell import Cell
from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.formats.cell_file import save_cell
from foldback_core.formats.fold_log import read_log
from foldback_ros.bringup.graph import NodeSpec
from foldback_ros.client import FoldClient
from foldback_ros.nodes.liveness import Peer
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.running import spinning
from foldback_ros.nodes.waiting import wait_until
from foldback_ros.remote.simulation import await_nodes
from support.scripted_cell import ScriptedCamera, ScriptedExecutor, ScriptedMonitor

PATIENCE = 60


@pytest.fixture
def start(nodes, probe, tmp_path):
    def graph(calibrated=True, **parameters):
        save_cell(Cell(), tmp_path / "cell.yaml")
        cell = {"cell_file": str(tmp_path / "cell.yaml")} if calibrated else {}
        policy = NodeSpec("policy", "support.scripted_policy", cell)
        own = {"log_dir": str(tmp_path / "logs"), **parameters}
        nodes.start([policy, NodeSpec("fold_server", "foldback_ros.fold_server", own)])
        found = SimpleNamespace(
            camera=stack.enter_context(spinning(ScriptedCamera)),
            monitor=stack.enter_context(spinning(ScriptedMonitor)),
            arms=stack.enter_context(spinning(ScriptedExecutor)),
            client=FoldClient(probe),
            policy=policy,
            meanwhile=stack.enter_context(ThreadPoolExecutor()).submit,
        )
        await_nodes(probe, nodes)
        return found

    with ExitStack() as stack:
        yield graph
        nodes.stop(*nodes.running)  # Or a failed test would wait for its fold.


def finished(future):
    wait_until(future.done, PATIENCE, "an answer")
    return future.result()


def send(probe, goal, feedback=None):
    action = ActionClient(probe, Fold, "/foldback/fold")
    server = Peer(probe, "fold_server", PATIENCE)
    wait_until(lambda: server.alive() and action.server_is_ready(), PATIENCE, "the server")
    # On the spinning thread, which could otherwise read the answer before it is expected.
    return finished(finished(probe.executor.create_task(action.send_goal_async, goal, feedback)))


def result_of(probe, handle):
    return finished(finished(probe.executor.create_task(handle.get_result_async)))


def test_a_bare_goal_folds_with_feedback_a_log_and_big_clouds(start, nodes, probe, tmp_path):
    graph, feedback = start(), []
    graph.monitor.failures = 1
    graph.camera.dense = np.zeros((1280 * 720, 3), np.float32)
    handle = send(probe, Fold.Goal(garment="towel"), lambda m: feedback.append(m.feedback.event))
    answer = result_of(probe, handle)

    result = answer.result
    assert (result.error_name, result.error_msg) == ("NONE", "the plan completed")
    assert answer.status == GoalStatus.STATUS_SUCCEEDED
    assert (result.stages_completed, result.stages_planned, result.retries) == (1, 1, 1)
    first, second = (event for event in feedback if event.kind == "judged")
    assert [(verdict.arm, verdict.verified) for verdict in first.verdicts] == [
        (0, False),
        (1, True),
    ]
    assert (first.stage, first.key_action.kind, first.retries, second.retries) == (1, "pick", 0, 1)
    assert graph.monitor.points_seen == 1280 * 720
    (log,) = (tmp_path / "logs").iterdir()
    logged = [entry.kind for entry in read_log(log).entries]
    assert logged[-1] == "finished"
    assert {"observed", "moved"} <= set(logged) - {event.kind for event in feedback}
    assert "ready for goals on /foldback/fold. LIVE" in nodes.output("fold_server")


def test_a_parked_fold_is_resumed_from_its_last_stage_once(start):
    graph, events = start(**{"method.watch_carry": False, "method.retries": 3}), []
    assert "no unfinished fold" in graph.client.fold("twice", resume=True).message
    graph.monitor.passes, graph.monitor.failures = 1, 4
    parked = graph.client.fold("twice")
    assert (parked.code, parked.stages_completed) == (ErrorCode.RETRIES_EXHAUSTED, 1)
    assert graph.client.fold("towel", resume=True).code == ErrorCode.BAD_INPUT
    assert graph.client.fold("towel", dry_run=True).code == ErrorCode.NONE
    resumed = graph.client.fold("twice", resume=True, on_event=events.append)
    assert (resumed.code, resumed.stages_completed) == (ErrorCode.NONE, 2)
    assert [event.stage for event in events if event.kind == "judged"] == [2]
    assert graph.client.fold("twice", resume=True).code == ErrorCode.BAD_INPUT


def test_three_goals_in_turn_all_end_though_the_policy_never_answers_one(start, nodes):
    graph = start(answer_timeout=4.0)
    first, second = graph.client.fold("towel"), graph.client.fold("endless")
    assert (first.code, second.code) == (ErrorCode.NONE, ErrorCode.TIMEOUT)
    assert "policy/plan" in second.message
    nodes.start([graph.policy])
    await_nodes(graph.client.node, nodes)
    assert graph.client.fold("towel").code == ErrorCode.NONE


def test_a_goal_does_not_start_on_the_last_heartbeat_of_a_node_that_has_ended(start, nodes):
    graph, events = start(), []
    assert graph.client.fold(dry_run=True).code == ErrorCode.NONE
    nodes.stop("policy")
    outcome = graph.client.fold(on_event=events.append)
    assert (outcome.code, "the policy node" in outcome.message) == (ErrorCode.NODE_DEAD, True)
    assert "started" not in [event.kind for event in events]


def test_cancel_during_inference_moves_nothing_and_the_next_goal_works(start, nodes, probe):
    graph = start()
    handle = send(probe, Fold.Goal(garment="slow"))
    wait_until(lambda: "thinking" in nodes.output("policy"), PATIENCE, "inference")
    probe.executor.create_task(handle.cancel_goal_async)
    answer = result_of(probe, handle)
    assert answer.status == GoalStatus.STATUS_CANCELED
    assert (answer.result.error_code, answer.result.stages_planned) == (ErrorCode.CANCELED, 0)
    assert graph.arms.motions == 0
    assert graph.client.fold("towel").code == ErrorCode.NONE


def test_a_second_goal_is_rejected_and_cancel_stops_the_first(start, probe):
    graph = start()
    graph.arms.endless = True
    first = graph.meanwhile(graph.client.fold)
    assert graph.arms.moving.wait(PATIENCE)
    with pytest.raises(FoldBackError, match="another fold is running"):
        FoldClient(probe).fold()
    assert not graph.arms.stopped.is_set()
    graph.client.cancel()
    assert first.result(PATIENCE).code == ErrorCode.CANCELED
    assert graph.arms.stopped.wait(PATIENCE)


@pytest.mark.parametrize(
    ("node", "number", "code"),
    [
        ("policy", signal.SIGKILL, ErrorCode.NODE_DEAD),
        ("fold_server", signal.SIGINT, ErrorCode.INTERRUPTED),
        ("fold_server", signal.SIGTERM, ErrorCode.TERMINATED),
    ],
)
def test_a_node_that_ends_during_a_motion_stops_it_and_is_named(start, nodes, node, number, code):
    graph, events = start(), []
    graph.arms.endless = True
    fold = graph.meanwhile(graph.client.fold, on_event=events.append)
    assert graph.arms.moving.wait(PATIENCE)
    nodes.running[node].send_signal(number)
    outcome = fold.result(PATIENCE)
    assert outcome.code == code
    assert f"the {node} node" in outcome.message
    assert graph.arms.stopped.wait(PATIENCE)
    assert [event.code for event in events if event.kind == "finished"] == [code]
    assert "Traceback" not in nodes.output("fold_server")


def test_a_node_replaced_during_a_motion_ends_the_goal_and_serves_the_next(start, nodes):
    graph = start(liveness_timeout=60.0)
    graph.arms.endless = True
    fold = graph.meanwhile(graph.client.fold)
    assert graph.arms.moving.wait(PATIENCE)
    nodes.running["policy"].kill()
    nodes.start([graph.policy])
    outcome = fold.result(PATIENCE)
    assert outcome.code == ErrorCode.NODE_DEAD
    assert "the policy node was started again" in outcome.message
    assert graph.arms.stopped.wait(PATIENCE)
    graph.arms.endless = False
    assert graph.client.fold().code == ErrorCode.NONE


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("policy", "the policy node runs 2 times"),
        ("mine", "by /foldback/mine and /foldback/policy"),
    ],
)
def test_a_second_node_with_the_policys_services_is_refused_by_name(start, name, words):
    graph, events = start(), []

    def rival(**options):
        node = FoldBackNode(name, **options)
        node.serve(MakePlan, "policy/plan", lambda request, response: None)
        return node

    def refusal():
        events.clear()
        outcome = graph.client.fold(dry_run=True, on_event=events.append)
        return outcome.code == ErrorCode.ROBOT_NOT_READY and words in outcome.message

    with spinning(rival):
        wait_until(refusal, PATIENCE, "the server to discover the rival")
        assert refusal()
        assert [event.kind for event in events] == ["finished"]
    wait_until(lambda: not graph.client.fold(dry_run=True).code, PATIENCE, "the rival to leave")


def test_a_simulator_that_freezes_ends_the_goal_and_is_named(start):
    graph = start(liveness_timeout=2.0)
    graph.arms.endless = True
    with spinning(partial(FoldBackNode, "simulator")) as simulator:
        wait_until(lambda: simulator.count_subscribers("simulator/heartbeat"), PATIENCE, "a peer")
        assert graph.client.fold(dry_run=True).code == ErrorCode.NONE
        fold = graph.meanwhile(graph.client.fold)
        assert graph.arms.moving.wait(PATIENCE)
        for timer in simulator.timers:
            timer.cancel()
        outcome = fold.result(PATIENCE)
    assert (outcome.code, "the simulator node" in outcome.message) == (ErrorCode.NODE_DEAD, True)
    assert graph.arms.stopped.wait(PATIENCE)


def test_bad_goals_and_a_dry_run_move_nothing(start):
    graph = start()
    for goal, code, named in [
        ({"garment": "sock"}, ErrorCode.UNKNOWN_GARMENT, "sock"),
        ({"garment": "x" * 101}, ErrorCode.BAD_INPUT, "garment"),
        ({"method": "magic"}, ErrorCode.BAD_INPUT, "magic"),
        ({"seed": 2**63}, ErrorCode.BAD_INPUT, "seed"),
        ({"garment": "buggy"}, ErrorCode.INTERNAL, "policy node failed"),
        ({"dry_run": True}, ErrorCode.NONE, "dry run"),
    ]:
        outcome = graph.client.fold(**goal)
        assert (outcome.code, named in outcome.message) == (code, True), outcome
    with pytest.raises(FoldBackError, match="seed -1"):
        graph.client.fold(seed=-1)
    assert graph.arms.motions == 0


def test_the_goals_method_and_seed_and_the_servers_overrides_reach_the_fold(start, tmp_path):
    graph = start(**{"method.retries": 0, "dry_run": True})
    assert "dry run" in graph.client.fold(method="foldback-paper", seed=5).message
    (log,) = (tmp_path / "logs").iterdir()
    task = read_log(log).header.task
    assert (task["seed"], task["method"]["ranked"], task["method"]["retries"]) == (5, False, 0)


def test_without_a_cell_file_a_goal_is_refused_and_diagnostics_say_why(start, probe):
    graph, statuses = start(calibrated=False), {}

    def note(report):
        statuses.update((status.name, status) for status in report.status)

    probe.create_subscription(DiagnosticArray, "/diagnostics", note, 10)
    assert graph.client.fold().code == ErrorCode.NOT_CALIBRATED
    assert graph.arms.motions == 0
    wait_until(
        lambda: "calibrate" in getattr(statuses.get("/foldback/fold_server"), "message", ""),
        PATIENCE,
        "a diagnostic",
    )
    assert statuses["/foldback/fold_server"].level == DiagnosticStatus.WARN
