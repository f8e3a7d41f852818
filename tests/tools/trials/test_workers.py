"""Worker processes never outlive the command that started them."""

import os
import signal
import subprocess
import sys

import pytest

from foldback_core.errors import FoldBackError
from foldback_tools.trials.workers import run_all

PARENT = """
import time
from foldback_tools.trials.workers import run_all
for _ in run_all(time.sleep, [0, 60, 60], 2):
    print("working", flush=True)
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_a_killed_parent(number):
    parent = subprocess.Popen(
        [sys.executable, "-c", PARENT], stdout=subprocess.PIPE, start_new_session=True
    )
    assert parent.stdout.readline() == b"working\n"
    parent.send_signal(number)
    try:
        # The workers share the pipe, so it ends only when the last of them has.
        parent.communicate(timeout=30)
    except subprocess.TimeoutExpired:
        os.killpg(parent.pid, signal.SIGKILL)
        raise
    assert parent.returncode == -number


def test_a_worker_that_dies_is_reported_in_one_line():
    with pytest.raises(FoldBackError, match="a worker process died"):
        list(run_all(os._exit, [1, 1], 2))
