"""Programs written against a release keep their imports, flags, parameters and arguments."""

from importlib import import_module
from pathlib import Path

from foldback_ros.bringup.workspace import activate
from support.interface import interface

RELEASED = (Path(__file__).parent / "fixtures/released_modules.txt").read_text().split()
NEEDS_ROS_LAUNCH = {"foldback_ros.launching", "foldback_ros.bringup.launching"}


def test_every_released_module_still_imports():
    activate()
    modules = [import_module(name) for name in RELEASED if name not in NEEDS_ROS_LAUNCH]
    assert len(modules) > 500


def test_all_that_a_release_offered_is_still_offered():
    activate()
    released = (Path(__file__).parent / "fixtures/released_interface.txt").read_text().splitlines()
    assert len(released) > 500
    assert set(released) - interface() == set()


def test_an_old_path_gives_the_same_module_and_not_a_copy():
    import foldback_core.kinematics
    from foldback_tools.exchange import source as old_source

    from foldback_core.robot import kinematics
    from foldback_tools.data.exchange import source

    assert foldback_core.kinematics is kinematics
    assert old_source is source


def test_a_module_that_became_a_package_keeps_its_names():
    from foldback_policy.training import procedure, train_policy

    assert train_policy is procedure.train_policy
