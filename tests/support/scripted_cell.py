"""Camera, monitor and executor as nodes inside the test's process, with no world behind them."""

import threading
from dataclasses import replace

import numpy as np
from foldback_msgs import srv
from foldback_msgs.msg import Claim

from foldback_core.types import Observation, Verdict
from foldback_ros.messages import conversions as convert
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.remote.executor import CLAIM_TOPIC, COMMAND_SERVICE
from support.lagging_arms import AT_HOME

_POINTS = np.random.default_rng(0).uniform((0.5, -0.2, -0.15), (0.8, 0.2, -0.14), (64, 3))


class ScriptedCamera(FoldBackNode):
    def __init__(self, **options):
        super().__init__("camera", **options)
        self.dense = _POINTS
        self.serve(srv.Observe, "camera/observe", self._observe)

    def _observe(self, request, response):
        state, table = convert.state_from_msg(request.state), np.array([0, 0, -0.145])
        garment = np.ones(len(_POINTS), bool)
        seen = Observation(0.0, state, _POINTS, garment, table, self.dense, _POINTS[:0], np.ones(3))
        response.observation = convert.observation_to_msg(seen)


class ScriptedMonitor(FoldBackNode):
    """Fails the left grasp `failures` times, after `passes` calls in which it does not."""

    def __init__(self, **options):
        super().__init__("monitor", **options)
        self.passes = self.failures = 0
        self.points_seen = 0
        self.serve(srv.Judge, "monitor/judge", self._judge)

    def _judge(self, request, response):
        self.points_seen = len(request.after.dense) // 3
        failing = self.passes <= 0 < self.failures
        held = [arm == 1 or not failing for arm in request.arms]
        self.passes, self.failures = self.passes - 1, self.failures - failing
        response.verdicts = [
            convert.verdict_to_msg(Verdict(arm, float(ok), ok, _POINTS, _POINTS))
            for arm, ok in zip(request.arms, held, strict=True)
        ]


class ScriptedExecutor(FoldBackNode):
    """Arrives at once, or with `endless` set moves until its claim is ended."""

    def __init__(self, **options):
        super().__init__("executor", **options)
        self.endless = False
        self.motions = 0
        self.moving, self.stopped = threading.Event(), threading.Event()
        self._state = AT_HOME
        self.create_subscription(Claim, CLAIM_TOPIC, self._on_claim, 10)
        self.serve(srv.Command, COMMAND_SERVICE, self._command)

    def _on_claim(self, claim):
        if claim.ended and self.moving.is_set():
            self.stopped.set()

    def _command(self, request, response):
        if request.kind == request.BEGIN:
            self._state = AT_HOME
        if request.kind == request.EXECUTE:
            self.motions += 1
            if self.endless:
                self.moving.set()
                self.stopped.wait(60)
            self._state = replace(AT_HOME, hands=convert.actions_from_msg(request.actions)[-1])
        response.state = convert.state_to_msg(self._state)
