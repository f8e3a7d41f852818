<?xml version="1.0"?>
<!-- One UR5e with a parallel gripper and slim fingers. Joint origins and limits are the vendor's; shapes are primitives. -->
<robot name="ur5e">
  <material name="metal"><color rgba="0.75 0.76 0.78 1"/></material>
  <material name="grey"><color rgba="0.2 0.2 0.22 1"/></material>
  <link name="base_link">
    <visual><origin xyz="0 0 0.05" rpy="0 0 0"/><geometry><cylinder length="0.1" radius="0.075"/></geometry><material name="metal"/></visual>
  </link>
  <link name="shoulder_link">
    <visual><origin xyz="0 0 0.005" rpy="0 0 0"/><geometry><cylinder length="0.13" radius="0.06"/></geometry><material name="metal"/></visual>
  </link>
  <joint name="shoulder_pan_joint" type="revolute">
    <parent link="base_link"/><child link="shoulder_link"/>
    <origin xyz="0 0 0.1625" rpy="0 0 3.14159265359"/>
    <axis xyz="0 0 1"/><limit lower="-6.28318530718" upper="6.28318530718" velocity="3.14159265359" effort="150"/>
  </joint>
  <link name="upper_arm_link">
    <visual><origin xyz="0 0 0.1025" rpy="0 0 0"/><geometry><cylinder length="0.205" radius="0.06"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="-0.2125 0 0.138" rpy="0 1.5707963267949 0"/><geometry><cylinder length="0.425" radius="0.054"/></geometry><material name="metal"/></visual>
  </link>
  <joint name="shoulder_lift_joint" type="revolute">
    <parent link="shoulder_link"/><child link="upper_arm_link"/>
    <origin xyz="0 0 0" rpy="1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.28318530718" upper="6.28318530718" velocity="3.14159265359" effort="150"/>
  </joint>
  <link name="forearm_link">
    <visual><origin xyz="0 0 0.0825" rpy="0 0 0"/><geometry><cylinder length="0.245" radius="0.06"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="-0.1961 0 0.007" rpy="0 1.5707963267949 0"/><geometry><cylinder length="0.3922" radius="0.04"/></geometry><material name="metal"/></visual>
  </link>
  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm_link"/><child link="forearm_link"/>
    <origin xyz="-0.425 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-3.14159265359" upper="3.14159265359" velocity="3.14159265359" effort="150"/>
  </joint>
  <link name="wrist_1_link">
    <visual><origin xyz="0 0 -0.09" rpy="0 0 0"/><geometry><cylinder length="0.18" radius="0.045"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 0.0025 0" rpy="1.5707963267949 0 0"/><geometry><cylinder length="0.115" radius="0.045"/></geometry><material name="metal"/></visual>
  </link>
  <joint name="wrist_1_joint" type="revolute">
    <parent link="forearm_link"/><child link="wrist_1_link"/>
    <origin xyz="-0.3922 0 0.1333" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.28318530718" upper="6.28318530718" velocity="3.14159265359" effort="28"/>
  </joint>
  <link name="wrist_2_link">
    <visual><origin xyz="0 -0.0025 0" rpy="1.5707963267949 0 0"/><geometry><cylinder length="0.115" radius="0.045"/></geometry><material name="metal"/></visual>
  </link>
  <joint name="wrist_2_joint" type="revolute">
    <parent link="wrist_1_link"/><child link="wrist_2_link"/>
    <origin xyz="0 -0.0997 0" rpy="1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.28318530718" upper="6.28318530718" velocity="3.14159265359" effort="28"/>
  </joint>
  <link name="wrist_3_link">
    <visual><origin xyz="0 0 -0.0225" rpy="0 0 0"/><geometry><cylinder length="0.045" radius="0.04"/></geometry><material name="metal"/></visual>
  </link>
  <joint name="wrist_3_joint" type="revolute">
    <parent link="wrist_2_link"/><child link="wrist_3_link"/>
    <origin xyz="0 0.0996 0" rpy="-1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.28318530718" upper="6.28318530718" velocity="3.14159265359" effort="28"/>
  </joint>
  <link name="tool0">
    <visual><origin xyz="0 0 0.05" rpy="0 0 0"/><geometry><cylinder length="0.1" radius="0.0375"/></geometry><material name="grey"/></visual>
  </link>
  <joint name="flange" type="fixed">
    <parent link="wrist_3_link"/><child link="tool0"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
  </joint>
  <link name="fingertip"/>
  <joint name="fingers" type="fixed">
    <parent link="tool0"/><child link="fingertip"/>
    <origin xyz="0 0 0.18" rpy="0 0 0"/>
  </joint>
</robot>
