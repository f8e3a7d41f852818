"""The `foldback` command, run in this process."""

import json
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
