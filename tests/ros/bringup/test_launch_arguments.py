"""What a launch refuses and announces, as far as that needs no `ros2 launch`."""

from pathlib import Path

import pytest

from foldback_core.errors import FoldBackError
from foldback_ros.bringup.graph import cell_nodes, simulated_nodes, start_up_notice
from foldback_ros.bringup.launch_arguments import refuse_stray_arguments, refuse_unknown

KNOWN = ["cell_file", "dry_run", "speed_scale"]


@pytest.mark.parametrize("included", [False, True])
@pytest.mark.parametrize("typo", ["dryrun", "dry-run", "DRY_RUN", "dry_rn", "dryRun"])
def test_a_mistyped_argument_is_refused_with_the_right_name(typo, included):
    with pytest.raises(FoldBackError, match=f"{typo}; did you mean dry_run"):
        refuse_unknown([*KNOWN, typo], KNOWN, included)


def test_any_other_name_is_refused_unless_a_parent_launch_file_may_have_set_it():
    refuse_unknown([*KNOWN, "launch-prefix"], KNOWN)
    refuse_unknown(["no_motion"], KNOWN, included=True)
    with pytest.raises(FoldBackError, match="no_motion; there are cell_file, dry_run"):
        refuse_unknown(["no_motion"], KNOWN)


@pytest.mark.parametrize(
    "line",
    ["dry_run:=true", "-p dry_run:=true", "--dry-run", "--ros-args -r a:=b -- dry_run:=true"],
)
def test_a_nodes_argument_that_ros_would_ignore_is_refused(line):
    with pytest.raises(FoldBackError, match="--ros-args -p NAME:=VALUE"):
        refuse_stray_arguments(line.split())


def test_a_node_takes_ros_arguments_and_the_old_way_of_renaming():
    refuse_stray_arguments(["__ns:=/two", "/a:=/b", "--ros-args", "-p", "dry_run:=true", "--"])


@pytest.mark.parametrize(
    ("nodes", "start"),
    [
        (cell_nodes("cell.yaml"), "LIVE"),
        (cell_nodes("cell.yaml", own={"executor": {"dry_run": False}}), "LIVE"),
        (cell_nodes("cell.yaml", own={"executor": {"dry_run": True}}), "DRY RUN"),
        (cell_nodes("cell.yaml", own={"executor": {"simulated": True}}), "SIMULATED"),
        (simulated_nodes({}, Path("scratch")), "SIMULATED"),
        (simulated_nodes({}, Path("scratch"), own={"executor": {"dry_run": True}}), "SIMULATED"),
    ],
)
def test_start_up_says_whether_the_arms_will_move(nodes, start):
    notice = start_up_notice(nodes)
    assert notice.startswith(start)
    assert [word for word in ("LIVE", "DRY RUN", "SIMULATED") if word in notice] == [start]


def test_a_simulator_alone_says_how_to_rehearse_against_it():
    notice = start_up_notice(simulated_nodes({}, Path("scratch"))[:1])
    assert notice.endswith("real.launch.py simulated:=true cell_file:=scratch/cell.yaml")
