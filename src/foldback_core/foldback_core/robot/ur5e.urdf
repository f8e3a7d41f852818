<?xml version="1.0"?>
<!-- One UR5e with a parallel gripper and slim fingers. Joint origins and limits are the vendor's; the arm's shapes are cylinders fitted to its meshes. -->
<robot name="ur5e">
  <material name="metal"><color rgba="0.75 0.76 0.78 1"/></material>
  <material name="grey"><color rgba="0.2 0.2 0.22 1"/></material>
  <link name="base_link">
    <visual><origin xyz="0 0 0.0495"/><geometry><cylinder length="0.0985" radius="0.0695"/></geometry><material name="metal"/></visual>
  </link>
  <link name="shoulder_link">
    <visual><origin xyz="0 -0.0005 0.001"/><geometry><cylinder length="0.13" radius="0.058"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 -0.0365 -0.0005" rpy="1.5707963 0 0"/><geometry><cylinder length="0.0755" radius="0.058"/></geometry><material name="metal"/></visual>
  </link>
  <joint name="shoulder_pan_joint" type="revolute">
    <parent link="base_link"/><child link="shoulder_link"/>
    <origin xyz="0 0 0.1625" rpy="0 0 3.14159265359"/>
    <axis xyz="0 0 1"/><limit lower="-6.28318530718" upper="6.28318530718" velocity="3.14159265359" effort="150"/>
  </joint>
  <link name="upper_arm_link">
    <visual><origin xyz="-0.011 0.001 0.139"/><geometry><cylinder length="0.128" radius="0.067"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="-0.212 0 0.138" rpy="0 1.5707963 0"/><geometry><cylinder length="0.425" radius="0.0435"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="-0.419 0.0005 0.138"/><geometry><cylinder length="0.131" radius="0.062"/></geometry><material name="metal"/></visual>
  </link>
  <joint name="shoulder_lift_joint" type="revolute">
    <parent link="shoulder_link"/><child link="upper_arm_link"/>
    <origin xyz="0 0 0" rpy="1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.28318530718" upper="6.28318530718" velocity="3.14159265359" effort="150"/>
  </joint>
  <link name="forearm_link">
    <visual><origin xyz="-0.0105 0 0.026"/><geometry><cylinder length="0.06" radius="0.062"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="-0.187 0 0.0055" rpy="0 1.5707963 0"/><geometry><cylinder length="0.3945" radius="0.0385"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="-0.3915 0 0.003"/><geometry><cylinder length="0.1045" radius="0.0375"/></geometry><material name="metal"/></visual>
  </link>
  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm_link"/><child link="forearm_link"/>
    <origin xyz="-0.425 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-3.14159265359" upper="3.14159265359" velocity="3.14159265359" effort="150"/>
  </joint>
  <link name="wrist_1_link">
    <visual><origin xyz="0 0.0005 -0.0405"/><geometry><cylinder length="0.0655" radius="0.0375"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 0.0045 -0.001" rpy="1.5707963 0 0"/><geometry><cylinder length="0.1025" radius="0.0375"/></geometry><material name="metal"/></visual>
  </link>
  <joint name="wrist_1_joint" type="revolute">
    <parent link="forearm_link"/><child link="wrist_1_link"/>
    <origin xyz="-0.3922 0 0.1333" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.28318530718" upper="6.28318530718" velocity="3.14159265359" effort="28"/>
  </joint>
  <link name="wrist_2_link">
    <visual><origin xyz="0 -0.0005 -0.025"/><geometry><cylinder length="0.05" radius="0.0375"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 -0.0045 -0.0005" rpy="1.5707963 0 0"/><geometry><cylinder length="0.1025" radius="0.0375"/></geometry><material name="metal"/></visual>
  </link>
  <joint name="wrist_2_joint" type="revolute">
    <parent link="wrist_1_link"/><child link="wrist_2_link"/>
    <origin xyz="0 -0.0997 0" rpy="1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.28318530718" upper="6.28318530718" velocity="3.14159265359" effort="28"/>
  </joint>
  <link name="wrist_3_link">
    <visual><origin xyz="0 0.0005 -0.027"/><geometry><cylinder length="0.049" radius="0.037"/></geometry><material name="metal"/></visual>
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
