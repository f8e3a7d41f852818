"""The `foldback` command, run in this process or in one of its own."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from foldback_tools.cli import main


def run(capfd, *words):
    """Its exit status and its output, as text and, under --json, parsed."""
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as exited:
        patch.setattr(sys, "argv", ["foldback", *map(str, words)])
        main()
    out, err = capfd.readouterr()
    result = json.loads(out) if out and "--json" in words else None
    return SimpleNamespace(status=exited.value.code, out=out, err=err, json=result)


def run_apart(*words):
    """Its JSON, from a new process, on which earlier tests have left no mark."""
    command = [sys.executable, "-m", "foldback_tools", *map(str, words)]
    return json.loads(subprocess.check_output(command, timeout=240))
