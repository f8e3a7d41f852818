<?xml version="1.0"?>
<!-- Baxter with long electric fingers. Joint origins and limits are the vendor's; shapes are primitives. -->
<robot name="baxter">
  <material name="red"><color rgba="0.75 0.12 0.12 1"/></material>
  <material name="grey"><color rgba="0.2 0.2 0.22 1"/></material>
  <link name="base">
    <visual><origin xyz="0 0 0.15"/><geometry><cylinder length="0.9" radius="0.15"/></geometry><material name="grey"/></visual>
  </link>
  <link name="left_arm_mount"/>
  <joint name="left_torso_arm_mount" type="fixed">
    <parent link="base"/><child link="left_arm_mount"/>
    <origin xyz="0.024645 0.219645 0.118588" rpy="0 0 0.7854"/>
  </joint>
  <link name="left_upper_shoulder">
    <visual><origin xyz="0 0 0.1361"/><geometry><cylinder length="0.2722" radius="0.06"/></geometry><material name="red"/></visual>
  </link>
  <joint name="left_s0" type="revolute">
    <parent link="left_arm_mount"/><child link="left_upper_shoulder"/>
    <origin xyz="0.055695 0 0.011038" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.70167993878" upper="1.70167993878" velocity="1.5" effort="50"/>
  </joint>
  <link name="left_lower_shoulder">
    <visual><origin xyz="0 0 0"/><geometry><cylinder length="0.12" radius="0.06"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="left_s1" type="revolute">
    <parent link="left_upper_shoulder"/><child link="left_lower_shoulder"/>
    <origin xyz="0.069 0 0.27035" rpy="-1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.147" upper="1.047" velocity="1.5" effort="50"/>
  </joint>
  <link name="left_upper_elbow">
    <visual><origin xyz="0 0 0.08"/><geometry><cylinder length="0.365" radius="0.06"/></geometry><material name="red"/></visual>
  </link>
  <joint name="left_e0" type="revolute">
    <parent link="left_lower_shoulder"/><child link="left_upper_elbow"/>
    <origin xyz="0.102 0 0" rpy="1.5707963267949 0 1.5707963267949"/>
    <axis xyz="0 0 1"/><limit lower="-3.05417993878" upper="3.05417993878" velocity="1.5" effort="50"/>
  </joint>
  <link name="left_lower_elbow">
    <visual><origin xyz="0 0 0"/><geometry><cylinder length="0.1" radius="0.06"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="left_e1" type="revolute">
    <parent link="left_upper_elbow"/><child link="left_lower_elbow"/>
    <origin xyz="0.069 0 0.26242" rpy="-1.5707963267949 -1.5707963267949 0"/>
    <axis xyz="0 0 1"/><limit lower="-0.05" upper="2.618" velocity="1.5" effort="50"/>
  </joint>
  <link name="left_upper_forearm">
    <visual><origin xyz="0 0 0.084"/><geometry><cylinder length="0.375" radius="0.06"/></geometry><material name="red"/></visual>
  </link>
  <joint name="left_w0" type="revolute">
    <parent link="left_lower_elbow"/><child link="left_upper_forearm"/>
    <origin xyz="0.10359 0 0" rpy="1.5707963267949 0 1.5707963267949"/>
    <axis xyz="0 0 1"/><limit lower="-3.059" upper="3.059" velocity="4.0" effort="15"/>
  </joint>
  <link name="left_lower_forearm">
    <visual><origin xyz="0 0 0"/><geometry><cylinder length="0.1" radius="0.06"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="left_w1" type="revolute">
    <parent link="left_upper_forearm"/><child link="left_lower_forearm"/>
    <origin xyz="0.01 0 0.2707" rpy="-1.5707963267949 -1.5707963267949 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.57079632679" upper="2.094" velocity="4.0" effort="15"/>
  </joint>
  <link name="left_wrist">
    <visual><origin xyz="0 0 -0.025"/><geometry><cylinder length="0.18" radius="0.05"/></geometry><material name="red"/></visual>
  </link>
  <joint name="left_w2" type="revolute">
    <parent link="left_lower_forearm"/><child link="left_wrist"/>
    <origin xyz="0.115975 0 0" rpy="1.5707963267949 0 1.5707963267949"/>
    <axis xyz="0 0 1"/><limit lower="-3.059" upper="3.059" velocity="4.0" effort="15"/>
  </joint>
  <link name="left_hand">
    <visual><origin xyz="0 0 -0.0232"/><geometry><cylinder length="0.0464" radius="0.04"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="left_hand" type="fixed">
    <parent link="left_wrist"/><child link="left_hand"/>
    <origin xyz="0 0 0.11355" rpy="0 0 0"/>
  </joint>
  <link name="left_gripper_base">
    <visual><origin xyz="0 0 0"/><geometry><cylinder length="0.05" radius="0.035"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="left_gripper_base" type="fixed">
    <parent link="left_hand"/><child link="left_gripper_base"/>
    <origin xyz="0 0 0.025" rpy="0 0 0"/>
  </joint>
  <link name="left_gripper"/>
  <joint name="left_endpoint" type="fixed">
    <parent link="left_gripper_base"/><child link="left_gripper"/>
    <origin xyz="0 0 0.1327" rpy="0 0 0"/>
  </joint>
  <link name="l_gripper_l_finger">
    <visual><origin xyz="0 0 0.05635"/><geometry><cylinder length="0.1127" radius="0.005"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="l_gripper_l_finger_joint" type="prismatic">
    <parent link="left_gripper_base"/><child link="l_gripper_l_finger"/>
    <origin xyz="0 0.005 0.02" rpy="0 0 0"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.020833" velocity="5" effort="20"/>
  </joint>
  <link name="l_gripper_r_finger">
    <visual><origin xyz="0 0 0.05635"/><geometry><cylinder length="0.1127" radius="0.005"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="l_gripper_r_finger_joint" type="prismatic">
    <parent link="left_gripper_base"/><child link="l_gripper_r_finger"/>
    <origin xyz="0 -0.005 0.02" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="0" upper="0.020833" velocity="5" effort="20"/>
    <mimic joint="l_gripper_l_finger_joint"/>
  </joint>
  <link name="right_arm_mount"/>
  <joint name="right_torso_arm_mount" type="fixed">
    <parent link="base"/><child link="right_arm_mount"/>
    <origin xyz="0.024645 -0.219645 0.118588" rpy="0 0 -0.7854"/>
  </joint>
  <link name="right_upper_shoulder">
    <visual><origin xyz="0 0 0.1361"/><geometry><cylinder length="0.2722" radius="0.06"/></geometry><material name="red"/></visual>
  </link>
  <joint name="right_s0" type="revolute">
    <parent link="right_arm_mount"/><child link="right_upper_shoulder"/>
    <origin xyz="0.055695 0 0.011038" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.70167993878" upper="1.70167993878" velocity="1.5" effort="50"/>
  </joint>
  <link name="right_lower_shoulder">
    <visual><origin xyz="0 0 0"/><geometry><cylinder length="0.12" radius="0.06"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="right_s1" type="revolute">
    <parent link="right_upper_shoulder"/><child link="right_lower_shoulder"/>
    <origin xyz="0.069 0 0.27035" rpy="-1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.147" upper="1.047" velocity="1.5" effort="50"/>
  </joint>
  <link name="right_upper_elbow">
    <visual><origin xyz="0 0 0.08"/><geometry><cylinder length="0.365" radius="0.06"/></geometry><material name="red"/></visual>
  </link>
  <joint name="right_e0" type="revolute">
    <parent link="right_lower_shoulder"/><child link="right_upper_elbow"/>
    <origin xyz="0.102 0 0" rpy="1.5707963267949 0 1.5707963267949"/>
    <axis xyz="0 0 1"/><limit lower="-3.05417993878" upper="3.05417993878" velocity="1.5" effort="50"/>
  </joint>
  <link name="right_lower_elbow">
    <visual><origin xyz="0 0 0"/><geometry><cylinder length="0.1" radius="0.06"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="right_e1" type="revolute">
    <parent link="right_upper_elbow"/><child link="right_lower_elbow"/>
    <origin xyz="0.069 0 0.26242" rpy="-1.5707963267949 -1.5707963267949 0"/>
    <axis xyz="0 0 1"/><limit lower="-0.05" upper="2.618" velocity="1.5" effort="50"/>
  </joint>
  <link name="right_upper_forearm">
    <visual><origin xyz="0 0 0.084"/><geometry><cylinder length="0.375" radius="0.06"/></geometry><material name="red"/></visual>
  </link>
  <joint name="right_w0" type="revolute">
    <parent link="right_lower_elbow"/><child link="right_upper_forearm"/>
    <origin xyz="0.10359 0 0" rpy="1.5707963267949 0 1.5707963267949"/>
    <axis xyz="0 0 1"/><limit lower="-3.059" upper="3.059" velocity="4.0" effort="15"/>
  </joint>
  <link name="right_lower_forearm">
    <visual><origin xyz="0 0 0"/><geometry><cylinder length="0.1" radius="0.06"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="right_w1" type="revolute">
    <parent link="right_upper_forearm"/><child link="right_lower_forearm"/>
    <origin xyz="0.01 0 0.2707" rpy="-1.5707963267949 -1.5707963267949 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.57079632679" upper="2.094" velocity="4.0" effort="15"/>
  </joint>
  <link name="right_wrist">
    <visual><origin xyz="0 0 -0.025"/><geometry><cylinder length="0.18" radius="0.05"/></geometry><material name="red"/></visual>
  </link>
  <joint name="right_w2" type="revolute">
    <parent link="right_lower_forearm"/><child link="right_wrist"/>
    <origin xyz="0.115975 0 0" rpy="1.5707963267949 0 1.5707963267949"/>
    <axis xyz="0 0 1"/><limit lower="-3.059" upper="3.059" velocity="4.0" effort="15"/>
  </joint>
  <link name="right_hand">
    <visual><origin xyz="0 0 -0.0232"/><geometry><cylinder length="0.0464" radius="0.04"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="right_hand" type="fixed">
    <parent link="right_wrist"/><child link="right_hand"/>
    <origin xyz="0 0 0.11355" rpy="0 0 0"/>
  </joint>
  <link name="right_gripper_base">
    <visual><origin xyz="0 0 0"/><geometry><cylinder length="0.05" radius="0.035"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="right_gripper_base" type="fixed">
    <parent link="right_hand"/><child link="right_gripper_base"/>
    <origin xyz="0 0 0.025" rpy="0 0 0"/>
  </joint>
  <link name="right_gripper"/>
  <joint name="right_endpoint" type="fixed">
    <parent link="right_gripper_base"/><child link="right_gripper"/>
    <origin xyz="0 0 0.1327" rpy="0 0 0"/>
  </joint>
  <link name="r_gripper_l_finger">
    <visual><origin xyz="0 0 0.05635"/><geometry><cylinder length="0.1127" radius="0.005"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="r_gripper_l_finger_joint" type="prismatic">
    <parent link="right_gripper_base"/><child link="r_gripper_l_finger"/>
    <origin xyz="0 0.005 0.02" rpy="0 0 0"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.020833" velocity="5" effort="20"/>
  </joint>
  <link name="r_gripper_r_finger">
    <visual><origin xyz="0 0 0.05635"/><geometry><cylinder length="0.1127" radius="0.005"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="r_gripper_r_finger_joint" type="prismatic">
    <parent link="right_gripper_base"/><child link="r_gripper_r_finger"/>
    <origin xyz="0 -0.005 0.02" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="0" upper="0.020833" velocity="5" effort="20"/>
    <mimic joint="r_gripper_l_finger_joint"/>
  </joint>
</robot>
