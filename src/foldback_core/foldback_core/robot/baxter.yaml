# Baxter has a driver of its own, so its gripper's settings and its actions here are not used.
urdf: baxter.urdf
left:
  joints: [left_s0, left_s1, left_e0, left_e1, left_w0, left_w1, left_w2]
  fingertip: left_gripper
  home: [-0.08, -1.0, -1.19, 1.94, 0.67, 1.03, -0.5]
  gripper_joint: l_gripper_l_finger_joint
  trajectory_action: /unused/left
  gripper_action: /unused/left
  joint_states_topic: /robot/joint_states
right:
  joints: [right_s0, right_s1, right_e0, right_e1, right_w0, right_w1, right_w2]
  fingertip: right_gripper
  home: [0.08, -1.0, 1.19, 1.94, -0.67, 1.03, 0.5]
  gripper_joint: r_gripper_l_finger_joint
  trajectory_action: /unused/right
  gripper_action: /unused/right
  joint_states_topic: /robot/joint_states
gripper: {open: 0.020833, closed: 0.0, finger_length: 0.1577}
