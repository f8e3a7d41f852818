"""Reading a robot's joints and shapes from its URDF.

The clearance checks, the camera's self-filter, the calibration and rviz share one model of the
arms. It has each link's collision shapes, or else its visual ones. The URDF may describe one arm or
both, in up to 8 MiB, and its path starts at the cell file's folder.

- A mesh may be STL, COLLADA, OBJ, PLY or glTF, and becomes up to 8 convex pieces that hold it. One
  that is unreadable, over 32 MiB, or not 1 mm to 1.5 m across is refused by name.
- `package://NAME/PATH` is looked for in the folders above the URDF, and then in `AMENT_PREFIX_PATH`
  and `ROS_PACKAGE_PATH`. A plain path starts at the URDF's folder.
- The fingers are the links that `gripper_joint` moves, or a joint that mimics it. If they close
  along the x of the fingertips' frame, that frame is turned to suit.
- Other links on an arm, such as a wrist camera, are part of it, with their joints at 0 or as `held`
  has them. Links that carry both arms, such as a torso, are left out.
- A link, a palm or fingers with no shape become cylinders of `link_radius`, `palm_radius` and
  `finger_radius`. So does a missing mesh, with a warning that names the file.

A joint or a link that the URDF lacks is refused by name, as is a joint without position or speed
limits. So is a `home` that is outside those limits or the workspace, in the table, or too near the
other arm.

Baxter and the UR5e ship as cylinders and boxes that were fitted to their vendors' meshes. Their
wrists and hands are within 6 and 7 mm of those. Baxter has its electric gripper, with long fingers
and paddle tips.
"""
