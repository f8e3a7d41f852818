"""Refusing the mistyped arguments that `ros2 launch` and `ros2 run` ignore. Imports no ROS."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from foldback_core.errors import bad_input

_LAUNCHS_OWN = {
    *("launch-prefix", "launch-prefix-filter", "emulate_tty"),
    *("sigterm_timeout", "sigkill_timeout"),
}
_LIKENESS = 0.8


def refuse_unknown(given: Iterable[str], known: Collection[str], included: bool = False) -> None:
    """Raise for a name that is not `known`.

    An `included` file also sees whatever its parent has set, so there only near misses count.
    """
    for name in sorted(set(given) - set(known) - _LAUNCHS_OWN):
        if like := get_close_matches(name.lower(), known, 1, _LIKENESS):
            raise bad_input(f"there is no launch argument {name}; did you mean {like[0]}?")
        if not included:
            raise bad_input(f"there is no launch argument {name}; there are {', '.join(known)}")


def refuse_stray_arguments(words: Iterable[str]) -> None:
    """Raise for a node's argument outside `--ros-args`.

    There ROS skips `-p`, and takes `dry_run:=true` for the renaming of a topic.
    """
    for_ros = False
    for word in words:
        if word in ("--ros-args", "--"):
            for_ros = word == "--ros-args"
        elif not (for_ros or (":=" in word and word.startswith(("__", "/")))):
            raise bad_input(
                f"the argument {word} would be ignored; set a parameter with "
                "--ros-args -p NAME:=VALUE"
            )
