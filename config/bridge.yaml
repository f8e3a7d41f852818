# The topics that FoldBack needs, for ros1_bridge's parameter_bridge. See docs/baxter.md.
topics:
  # From the robot. The fingers share /robot/joint_states with the arms, so it needs a queue.
  - topic: /robot/state
    type: baxter_core_msgs/msg/AssemblyState
    queue_size: 1
  - topic: /robot/joint_states
    type: sensor_msgs/msg/JointState
    queue_size: 10
  - topic: /robot/limb/left/endpoint_state
    type: baxter_core_msgs/msg/EndpointState
    queue_size: 1
  - topic: /robot/limb/right/endpoint_state
    type: baxter_core_msgs/msg/EndpointState
    queue_size: 1
  - topic: /robot/limb/left/collision_detection_state
    type: baxter_core_msgs/msg/CollisionDetectionState
    queue_size: 10
  - topic: /robot/limb/right/collision_detection_state
    type: baxter_core_msgs/msg/CollisionDetectionState
    queue_size: 10
  - topic: /robot/digital_io/left_lower_cuff/state
    type: baxter_core_msgs/msg/DigitalIOState
    queue_size: 10
  - topic: /robot/digital_io/right_lower_cuff/state
    type: baxter_core_msgs/msg/DigitalIOState
    queue_size: 10
  - topic: /robot/end_effector/left_gripper/state
    type: baxter_core_msgs/msg/EndEffectorState
    queue_size: 10
  - topic: /robot/end_effector/right_gripper/state
    type: baxter_core_msgs/msg/EndEffectorState
    queue_size: 10

  # To the robot. A queue of joint commands would replay old targets after a stall.
  - topic: /robot/set_super_enable
    type: std_msgs/msg/Bool
    queue_size: 1
  - topic: /robot/set_super_reset
    type: std_msgs/msg/Empty
    queue_size: 1
  - topic: /robot/limb/left/joint_command
    type: baxter_core_msgs/msg/JointCommand
    queue_size: 1
  - topic: /robot/limb/right/joint_command
    type: baxter_core_msgs/msg/JointCommand
    queue_size: 1
  - topic: /robot/limb/left/joint_command_timeout
    type: std_msgs/msg/Float64
    queue_size: 1
  - topic: /robot/limb/right/joint_command_timeout
    type: std_msgs/msg/Float64
    queue_size: 1
  - topic: /robot/limb/left/set_speed_ratio
    type: std_msgs/msg/Float64
    queue_size: 1
  - topic: /robot/limb/right/set_speed_ratio
    type: std_msgs/msg/Float64
    queue_size: 1
  - topic: /robot/end_effector/left_gripper/command
    type: baxter_core_msgs/msg/EndEffectorCommand
    queue_size: 10
  - topic: /robot/end_effector/right_gripper/command
    type: baxter_core_msgs/msg/EndEffectorCommand
    queue_size: 10
