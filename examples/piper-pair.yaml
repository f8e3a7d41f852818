# Two Piper arms. Put the vendor's Piper_ros beside this file.
# A real Piper also needs a driver that serves FollowJointTrajectory.
version: 1
robot:
  name: piper-pair
  urdf: Piper_ros/src/piper_description/urdf/piper_description.urdf
  max_speed: 3.0  # The URDF gives its first joint no speed.
  left:
    joints: &joints [joint1, joint2, joint3, joint4, joint5, joint6]
    fingertip: link6
    fingertip_pose: &tips [0, 0, 0.135, 0, 0, 0]
    home: &home [0, 1.0, -0.9, 0, 0.95, 0]
    gripper_joint: joint7
    mount: [0.33, 0.25, -0.145, 0, 0, 0]
    prefix: left_
  right:
    joints: *joints
    fingertip: link6
    fingertip_pose: *tips
    home: *home
    gripper_joint: joint7
    mount: [0.33, -0.25, -0.145, 0, 0, 0]
    prefix: right_
  gripper: {open: -0.022, closed: 0.0, finger_length: 0.07, mimic: {joint8: -1}}
