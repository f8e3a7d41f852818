"""A pair of UR5e arms whose pans and last wrists turn without end."""

import re

from foldback_core.formats.cell_file import cell_of_robot


def continuous_robot(folder):
    """A cell file's robot section. Its hands turn as they are asked, so that a wrist can spin."""
    urdf = cell_of_robot("ur5e-pair").robot.urdf.read_text()
    joints = r'(name="(?:shoulder_pan|wrist_3)_joint" type=)"revolute"'
    urdf, count = re.subn(joints, r'\1"continuous"', urdf)
    assert count == 2
    (folder / "arm.urdf").write_text(urdf)
    return {"name": "ur5e-pair", "urdf": str(folder / "arm.urdf"), "orientation": "planned"}
