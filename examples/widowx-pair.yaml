# Two WidowX AI arms. Put the vendor's trossen_arm_description beside this file.
version: 1
robot:
  name: widowx-pair
  urdf: trossen_arm_description/urdf/generated/wxai/wxai_base.urdf
  left:
    joints: &joints [joint_0, joint_1, joint_2, joint_3, joint_4, joint_5]
    fingertip: ee_gripper_link
    fingertip_pose: &tips [0, 0, 0, 0, 1.5708, 0]
    home: &home [0, 1.05, 1.1, -1.1, 0, 0]
    gripper_joint: left_carriage_joint
    mount: [0.33, 0.25, -0.145, 0, 0, 0]
    prefix: left_
  right:
    joints: *joints
    fingertip: ee_gripper_link
    fingertip_pose: *tips
    home: *home
    gripper_joint: left_carriage_joint
    mount: [0.33, -0.25, -0.145, 0, 0, 0]
    prefix: right_
  gripper: {open: 0.022, closed: 0.0, finger_length: 0.07}
