<?xml version="1.0"?>
<!-- Baxter with long electric fingers. Joint origins and limits are the vendor's; shapes are primitives fitted to its meshes, with paddle tips. -->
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
    <visual><origin xyz="-0.0085 0 0.11"/><geometry><cylinder length="0.143" radius="0.078"/></geometry><material name="red"/></visual>
    <visual><origin xyz="-0.0205 0.0005 0.2455"/><geometry><cylinder length="0.1155" radius="0.0785"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.0615 0 0.269" rpy="1.5707963 0 0"/><geometry><cylinder length="0.06" radius="0.0695"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.083 0.121 0.24" rpy="0 0.265 0"/><geometry><cylinder length="0.262" radius="0.018"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.083 -0.121 0.24" rpy="0 0.265 0"/><geometry><cylinder length="0.262" radius="0.018"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="left_s0" type="revolute">
    <parent link="left_arm_mount"/><child link="left_upper_shoulder"/>
    <origin xyz="0.055695 0 0.011038" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.70167993878" upper="1.70167993878" velocity="1.5" effort="50"/>
  </joint>
  <link name="left_lower_shoulder">
    <visual><origin xyz="0.0005 0 0"/><geometry><cylinder length="0.1935" radius="0.072"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.0815 0 0" rpy="0 1.5707963 0"/><geometry><cylinder length="0.0775" radius="0.075"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.0645 0 0"/><geometry><box size="0.078 0.106 0.193"/></geometry><material name="red"/></visual>
  </link>
  <joint name="left_s1" type="revolute">
    <parent link="left_upper_shoulder"/><child link="left_lower_shoulder"/>
    <origin xyz="0.069 0 0.27035" rpy="-1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.147" upper="1.047" velocity="1.5" effort="50"/>
  </joint>
  <link name="left_upper_elbow">
    <visual><origin xyz="-0.0055 0 0.0845"/><geometry><cylinder length="0.1365" radius="0.08"/></geometry><material name="red"/></visual>
    <visual><origin xyz="-0.021 0 0.2135"/><geometry><cylinder length="0.1745" radius="0.0755"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.065 0 0.2625" rpy="1.5707963 0 0"/><geometry><cylinder length="0.0625" radius="0.065"/></geometry><material name="red"/></visual>
  </link>
  <joint name="left_e0" type="revolute">
    <parent link="left_lower_shoulder"/><child link="left_upper_elbow"/>
    <origin xyz="0.102 0 0" rpy="1.5707963267949 0 1.5707963267949"/>
    <axis xyz="0 0 1"/><limit lower="-3.05417993878" upper="3.05417993878" velocity="1.5" effort="50"/>
  </joint>
  <link name="left_lower_elbow">
    <visual><origin xyz="0 0 0"/><geometry><cylinder length="0.185" radius="0.067"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.07 0 0" rpy="0 1.5707963 0"/><geometry><cylinder length="0.0425" radius="0.068"/></geometry><material name="red"/></visual>
  </link>
  <joint name="left_e1" type="revolute">
    <parent link="left_upper_elbow"/><child link="left_lower_elbow"/>
    <origin xyz="0.069 0 0.26242" rpy="-1.5707963267949 -1.5707963267949 0"/>
    <axis xyz="0 0 1"/><limit lower="-0.05" upper="2.618" velocity="1.5" effort="50"/>
  </joint>
  <link name="left_upper_forearm">
    <visual><origin xyz="-0.0015 0 0.0745"/><geometry><cylinder length="0.1785" radius="0.0715"/></geometry><material name="red"/></visual>
    <visual><origin xyz="-0.009 0 0.178"/><geometry><cylinder length="0.045" radius="0.066"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.01 -0.0075 0.2705" rpy="1.5707963 0 0"/><geometry><cylinder length="0.0375" radius="0.051"/></geometry><material name="red"/></visual>
    <visual><origin xyz="-0.0025 -0.007 0.225"/><geometry><box size="0.0735 0.0395 0.0475"/></geometry><material name="red"/></visual>
  </link>
  <joint name="left_w0" type="revolute">
    <parent link="left_lower_elbow"/><child link="left_upper_forearm"/>
    <origin xyz="0.10359 0 0" rpy="1.5707963267949 0 1.5707963267949"/>
    <axis xyz="0 0 1"/><limit lower="-3.059" upper="3.059" velocity="4.0" effort="15"/>
  </joint>
  <link name="left_lower_forearm">
    <visual><origin xyz="0 0 0.0015"/><geometry><cylinder length="0.1625" radius="0.056"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.088 -0.002 0.0055" rpy="0 1.5707963 0"/><geometry><cylinder length="0.0975" radius="0.0595"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.0895 -0.002 -0.0055" rpy="0 1.5707963 0"/><geometry><cylinder length="0.0935" radius="0.0595"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.1465 -0.0015 0" rpy="0 1.5707963 0"/><geometry><cylinder length="0.0345" radius="0.059"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.1 -0.0085 0"/><geometry><box size="0.09 0.095 0.1095"/></geometry><material name="red"/></visual>
  </link>
  <joint name="left_w1" type="revolute">
    <parent link="left_upper_forearm"/><child link="left_lower_forearm"/>
    <origin xyz="0.01 0 0.2707" rpy="-1.5707963267949 -1.5707963267949 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.57079632679" upper="2.094" velocity="4.0" effort="15"/>
  </joint>
  <link name="left_wrist">
    <visual><origin xyz="-0.001 0 0.08705"/><geometry><cylinder length="0.0515" radius="0.038"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.0175 0 0.09655"/><geometry><cylinder length="0.082" radius="0.037"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="left_w2" type="revolute">
    <parent link="left_lower_forearm"/><child link="left_wrist"/>
    <origin xyz="0.115975 0 0" rpy="1.5707963267949 0 1.5707963267949"/>
    <axis xyz="0 0 1"/><limit lower="-3.059" upper="3.059" velocity="4.0" effort="15"/>
  </joint>
  <link name="left_hand"/>
  <joint name="left_hand" type="fixed">
    <parent link="left_wrist"/><child link="left_hand"/>
    <origin xyz="0 0 0.11355" rpy="0 0 0"/>
  </joint>
  <link name="left_gripper_base">
    <visual><origin xyz="-0.0015 0 -0.001" rpy="1.5707963 0 0"/><geometry><cylinder length="0.0995" radius="0.0255"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="-0.005 0 -0.0155"/><geometry><box size="0.059 0.0555 0.0155"/></geometry><material name="grey"/></visual>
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
    <visual><origin xyz="-0.005 -0.019 0.0065"/><geometry><box size="0.01 0.049 0.013"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 0.002 0.056"/><geometry><box size="0.007 0.008 0.112"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 -0.0015 0.0962"/><geometry><box size="0.04 0.007 0.033"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="l_gripper_l_finger_joint" type="prismatic">
    <parent link="left_gripper_base"/><child link="l_gripper_l_finger"/>
    <origin xyz="0 0.005 0.02" rpy="0 0 0"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.020833" velocity="5" effort="20"/>
  </joint>
  <link name="l_gripper_r_finger">
    <visual><origin xyz="0.005 0.019 0.0065"/><geometry><box size="0.01 0.049 0.013"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 -0.002 0.056"/><geometry><box size="0.007 0.008 0.112"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 0.0015 0.0962"/><geometry><box size="0.04 0.007 0.033"/></geometry><material name="grey"/></visual>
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
    <visual><origin xyz="-0.0085 0 0.11"/><geometry><cylinder length="0.143" radius="0.078"/></geometry><material name="red"/></visual>
    <visual><origin xyz="-0.0205 0.0005 0.2455"/><geometry><cylinder length="0.1155" radius="0.0785"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.0615 0 0.269" rpy="1.5707963 0 0"/><geometry><cylinder length="0.06" radius="0.0695"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.083 0.121 0.24" rpy="0 0.265 0"/><geometry><cylinder length="0.262" radius="0.018"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.083 -0.121 0.24" rpy="0 0.265 0"/><geometry><cylinder length="0.262" radius="0.018"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="right_s0" type="revolute">
    <parent link="right_arm_mount"/><child link="right_upper_shoulder"/>
    <origin xyz="0.055695 0 0.011038" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.70167993878" upper="1.70167993878" velocity="1.5" effort="50"/>
  </joint>
  <link name="right_lower_shoulder">
    <visual><origin xyz="0.0005 0 0"/><geometry><cylinder length="0.1935" radius="0.072"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.0815 0 0" rpy="0 1.5707963 0"/><geometry><cylinder length="0.0775" radius="0.075"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.0645 0 0"/><geometry><box size="0.078 0.106 0.193"/></geometry><material name="red"/></visual>
  </link>
  <joint name="right_s1" type="revolute">
    <parent link="right_upper_shoulder"/><child link="right_lower_shoulder"/>
    <origin xyz="0.069 0 0.27035" rpy="-1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-2.147" upper="1.047" velocity="1.5" effort="50"/>
  </joint>
  <link name="right_upper_elbow">
    <visual><origin xyz="-0.0055 0 0.0845"/><geometry><cylinder length="0.1365" radius="0.08"/></geometry><material name="red"/></visual>
    <visual><origin xyz="-0.021 0 0.2135"/><geometry><cylinder length="0.1745" radius="0.0755"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.065 0 0.2625" rpy="1.5707963 0 0"/><geometry><cylinder length="0.0625" radius="0.065"/></geometry><material name="red"/></visual>
  </link>
  <joint name="right_e0" type="revolute">
    <parent link="right_lower_shoulder"/><child link="right_upper_elbow"/>
    <origin xyz="0.102 0 0" rpy="1.5707963267949 0 1.5707963267949"/>
    <axis xyz="0 0 1"/><limit lower="-3.05417993878" upper="3.05417993878" velocity="1.5" effort="50"/>
  </joint>
  <link name="right_lower_elbow">
    <visual><origin xyz="0 0 0"/><geometry><cylinder length="0.185" radius="0.067"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.07 0 0" rpy="0 1.5707963 0"/><geometry><cylinder length="0.0425" radius="0.068"/></geometry><material name="red"/></visual>
  </link>
  <joint name="right_e1" type="revolute">
    <parent link="right_upper_elbow"/><child link="right_lower_elbow"/>
    <origin xyz="0.069 0 0.26242" rpy="-1.5707963267949 -1.5707963267949 0"/>
    <axis xyz="0 0 1"/><limit lower="-0.05" upper="2.618" velocity="1.5" effort="50"/>
  </joint>
  <link name="right_upper_forearm">
    <visual><origin xyz="-0.0015 0 0.0745"/><geometry><cylinder length="0.1785" radius="0.0715"/></geometry><material name="red"/></visual>
    <visual><origin xyz="-0.009 0 0.178"/><geometry><cylinder length="0.045" radius="0.066"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.01 -0.0075 0.2705" rpy="1.5707963 0 0"/><geometry><cylinder length="0.0375" radius="0.051"/></geometry><material name="red"/></visual>
    <visual><origin xyz="-0.0025 -0.007 0.225"/><geometry><box size="0.0735 0.0395 0.0475"/></geometry><material name="red"/></visual>
  </link>
  <joint name="right_w0" type="revolute">
    <parent link="right_lower_elbow"/><child link="right_upper_forearm"/>
    <origin xyz="0.10359 0 0" rpy="1.5707963267949 0 1.5707963267949"/>
    <axis xyz="0 0 1"/><limit lower="-3.059" upper="3.059" velocity="4.0" effort="15"/>
  </joint>
  <link name="right_lower_forearm">
    <visual><origin xyz="0 0 0.0015"/><geometry><cylinder length="0.1625" radius="0.056"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.088 -0.002 0.0055" rpy="0 1.5707963 0"/><geometry><cylinder length="0.0975" radius="0.0595"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.0895 -0.002 -0.0055" rpy="0 1.5707963 0"/><geometry><cylinder length="0.0935" radius="0.0595"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.1465 -0.0015 0" rpy="0 1.5707963 0"/><geometry><cylinder length="0.0345" radius="0.059"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.1 -0.0085 0"/><geometry><box size="0.09 0.095 0.1095"/></geometry><material name="red"/></visual>
  </link>
  <joint name="right_w1" type="revolute">
    <parent link="right_upper_forearm"/><child link="right_lower_forearm"/>
    <origin xyz="0.01 0 0.2707" rpy="-1.5707963267949 -1.5707963267949 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.57079632679" upper="2.094" velocity="4.0" effort="15"/>
  </joint>
  <link name="right_wrist">
    <visual><origin xyz="-0.001 0 0.08705"/><geometry><cylinder length="0.0515" radius="0.038"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.0175 0 0.09655"/><geometry><cylinder length="0.082" radius="0.037"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="right_w2" type="revolute">
    <parent link="right_lower_forearm"/><child link="right_wrist"/>
    <origin xyz="0.115975 0 0" rpy="1.5707963267949 0 1.5707963267949"/>
    <axis xyz="0 0 1"/><limit lower="-3.059" upper="3.059" velocity="4.0" effort="15"/>
  </joint>
  <link name="right_hand"/>
  <joint name="right_hand" type="fixed">
    <parent link="right_wrist"/><child link="right_hand"/>
    <origin xyz="0 0 0.11355" rpy="0 0 0"/>
  </joint>
  <link name="right_gripper_base">
    <visual><origin xyz="-0.0015 0 -0.001" rpy="1.5707963 0 0"/><geometry><cylinder length="0.0995" radius="0.0255"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="-0.005 0 -0.0155"/><geometry><box size="0.059 0.0555 0.0155"/></geometry><material name="grey"/></visual>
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
    <visual><origin xyz="-0.005 -0.019 0.0065"/><geometry><box size="0.01 0.049 0.013"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 0.002 0.056"/><geometry><box size="0.007 0.008 0.112"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 -0.0015 0.0962"/><geometry><box size="0.04 0.007 0.033"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="r_gripper_l_finger_joint" type="prismatic">
    <parent link="right_gripper_base"/><child link="r_gripper_l_finger"/>
    <origin xyz="0 0.005 0.02" rpy="0 0 0"/>
    <axis xyz="0 1 0"/><limit lower="0" upper="0.020833" velocity="5" effort="20"/>
  </joint>
  <link name="r_gripper_r_finger">
    <visual><origin xyz="0.005 0.019 0.0065"/><geometry><box size="0.01 0.049 0.013"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 -0.002 0.056"/><geometry><box size="0.007 0.008 0.112"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 0.0015 0.0962"/><geometry><box size="0.04 0.007 0.033"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="r_gripper_r_finger_joint" type="prismatic">
    <parent link="right_gripper_base"/><child link="r_gripper_r_finger"/>
    <origin xyz="0 -0.005 0.02" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="0" upper="0.020833" velocity="5" effort="20"/>
    <mimic joint="r_gripper_l_finger_joint"/>
  </joint>
</robot>
