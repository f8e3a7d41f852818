"""`foldback commission`: from a calibrated cell to a trusted one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from foldback_core.errors import bad_input
from foldback_core.formats.files import require_writable
from foldback_tools.commands import live_options
from foldback_tools.commands.options import AsJson, Model, emit
from foldback_tools.commands.scene_options import (
    ArmMeshes,
    Clutter,
    Depth,
    Photos,
    Visitor,
    scene_from,
)

if TYPE_CHECKING:
    from foldback_camera.settings import SourceSettings
    from foldback_sim.scene import Scene
    from foldback_tools.cell.commissioning.operator import Operator
    from foldback_tools.cell.commissioning.procedure import Commissioning
    from foldback_tools.cell.commissioning.record import Result
    from foldback_tools.cell.commissioning.rig import Rig

_File = Annotated[Path, typer.Argument(help="A calibrated cell file.")]
_Simulate = Annotated[
    int | None,
    typer.Option(metavar="SEED", help="Rehearse on the cell of `calibrate --simulate SEED`."),
]
_Ros = Annotated[bool, typer.Option("--ros", help="With --simulate: across the ROS nodes.")]
_Redo = Annotated[
    str | None,
    typer.Option(metavar="stop|hover|pinch|lifts|fold", help="Go on from this step, though done."),
]
_Lifts = Annotated[int, typer.Option(min=4, max=200, help="Held lifts, and as many empty ones.")]
_Speed = Annotated[
    float | None,
    typer.Option(min=0.05, max=1, help="The executor's speed_scale: 0.25, or 1 in simulation."),
]
_AcceptError = Annotated[
    bool, typer.Option("--accept-robot-error", help="Move despite a standing robot error.")
]


def commission(
    file: _File = Path("cell.yaml"),
    simulate: _Simulate = None,
    ros: _Ros = False,
    redo: _Redo = None,
    lifts: _Lifts = 20,
    speed: _Speed = None,
    model: Model = None,
    camera: live_options.Camera = "topic",
    overrides: live_options.CameraOverrides = None,
    robot: live_options.Robot = None,
    accept_robot_error: _AcceptError = False,
    arm_meshes: ArmMeshes = "",
    depth: Depth = None,
    photos: Photos = "",
    clutter: Clutter = 0,
    visitor: Visitor = "none",
    as_json: AsJson = False,
) -> None:
    """Try the e-stop, the table, the pinch, the monitor and one fold, in turn. The arms move.

    Keys: `ready`, and `steps`, each with its `step`, `status`, `detail`, `error_code` and `found`.

    A `status` is passed, mended, failed or not done. The exit status is 1 unless the cell is ready.
    After a new calibration, or with another monitor, the steps that rest on it are due again.
    """
    from foldback_tools.cell.checkup import check_models
    from foldback_tools.cell.commissioning.cloth import TOWEL_SIZE
    from foldback_tools.cell.commissioning.procedure import Commissioning
    from foldback_tools.cell.commissioning.record import STEPS

    source = live_options.camera_from(camera, overrides)
    if simulate is None and (ros or arm_meshes or depth or photos or clutter or visitor != "none"):
        raise bad_input(
            "--ros, --arm-meshes, --depth, --photos, --clutter and --visitor need --simulate"
        )
    job = Commissioning.of(file, simulate, model and model.absolute(), lifts)
    live_options.require_robot(job.cell, robot, file)
    if redo not in (None, *STEPS):
        raise bad_input(f"unknown --redo {redo!r}; choose from {', '.join(STEPS)}")
    if redo in STEPS:
        job.forget(redo)
    require_writable(file.absolute().parent)
    check_models(file, model)
    if simulate is None:
        executor = {"speed_scale": speed, "accept_robot_error": accept_robot_error}
        setting = _on_the_robot(job, source, executor)
    else:
        scene = scene_from(
            seed=simulate,
            size="{}x{}".format(*TOWEL_SIZE),
            robot=str(file.absolute()),
            source=camera,
            arm_meshes=arm_meshes,
            depth=depth,
            photos=photos,
            clutter=clutter,
            visitor=visitor,
        )
        setting = (_across_nodes if ros else _in_one_process)(job, scene, speed or 1.0)
    if job.ready:
        for name, result in job.results.items():
            _show(name, result, as_json)
    else:
        with setting as (rig, operator):
            job.run(rig, operator, lambda name, result: _show(name, result, as_json))
    steps = [{"step": n, **r.model_dump(exclude={"basis"})} for n, r in job.results.items()]
    emit({"ready": job.ready} | ({"steps": steps} if as_json else {}), as_json)
    raise typer.Exit(0 if job.ready else 1)


def _show(name: str, result: "Result", as_json: bool) -> None:
    code = "" if result.done else f"{result.error_code}: "
    typer.echo(f"{result.status:<7} {name:<6} {code}{result.detail}", err=as_json)


@contextmanager
def _in_one_process(
    job: "Commissioning", scene: "Scene", speed: float
) -> Iterator[tuple["Rig", "Operator"]]:
    from foldback_core.formats.cell_file import load_empty_table
    from foldback_tools.cell.commissioning.local_rig import LocalRig
    from foldback_tools.cell.commissioning.scripted_operator import ScriptedOperator

    rig = LocalRig(scene, load_empty_table(job.file), job.model, speed)
    yield rig, ScriptedOperator(rig)


@contextmanager
def _across_nodes(
    job: "Commissioning", scene: "Scene", speed: float
) -> Iterator[tuple["Rig", "Operator"]]:
    """On a ROS domain of its own, with an executor that commands nothing but the simulator."""
    from foldback_ros.bringup.isolation import isolated
    from foldback_ros.bringup.processes import NodeProcesses
    from foldback_ros.bringup.workspace import activate
    from foldback_tools.trials.ros_fold import fast_graph

    activate()
    with isolated(), NodeProcesses() as processes:
        from foldback_tools.cell.commissioning.node_rig import NodeRig
        from foldback_tools.cell.commissioning.scripted_operator import ScriptedOperator
        from foldback_tools.cell.commissioning.simulator_node import SimulatorNodeCell

        own = {"executor": {"speed_scale": speed}}
        simulator, *nodes = fast_graph(scene, job.model, processes.folder, own)
        processes.start([simulator])
        rig = NodeRig(processes, [n.given({"cell_file": str(job.file.absolute())}) for n in nodes])
        with closing(SimulatorNodeCell(processes, job.cell)) as table:
            yield rig, ScriptedOperator(table)


@contextmanager
def _on_the_robot(
    job: "Commissioning", source: "SourceSettings", executor: dict[str, Any]
) -> Iterator[tuple["Rig", "Operator"]]:
    from foldback_ros.bringup.graph import cell_nodes
    from foldback_ros.bringup.processes import NodeProcesses
    from foldback_ros.bringup.workspace import activate

    activate()
    from foldback_tools.cell.commissioning.node_rig import NodeRig
    from foldback_tools.cell.commissioning.operator import KeyboardOperator

    own = {"camera": source.model_dump(mode="json", exclude_defaults=True), "executor": executor}
    nodes = cell_nodes(str(job.file.absolute()), None, str(job.model or ""), own)
    with NodeProcesses() as processes:
        yield NodeRig(processes, nodes), KeyboardOperator()
