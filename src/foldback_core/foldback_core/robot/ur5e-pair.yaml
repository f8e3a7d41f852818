# Two UR5e arms side by side, with their bases level with the table's top.
# At home each upper arm is on the outer side of its base, so the elbows keep apart.
urdf: ur5e.urdf
left:
  joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]
  fingertip: fingertip
  mount: [0.08, 0.36, -0.145, 0.0, 0.0, 0.0]
  home: [3.22, -1.51, -1.82, -1.28, 1.33, 1.65]
  prefix: left_
  gripper_joint: finger_joint
  wrench_topic: /left_force_torque_sensor_broadcaster/wrench
  running_topic: /left_io_and_status_controller/robot_program_running
right:
  joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]
  fingertip: fingertip
  mount: [0.08, -0.36, -0.145, 0.0, 0.0, 0.0]
  home: [-0.08, -1.64, 1.82, -1.86, -1.33, 1.49]
  prefix: right_
  gripper_joint: finger_joint
  wrench_topic: /right_force_torque_sensor_broadcaster/wrench
  running_topic: /right_io_and_status_controller/robot_program_running
gripper: {open: 0.021, closed: 0.0, width: 0.042, finger_length: 0.08, finger_radius: 0.005}
