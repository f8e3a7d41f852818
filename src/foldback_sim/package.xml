<?xml version="1.0"?>
<package format="3">
  <name>foldback_sim</name>
  <version>0.1.0</version>
  <description>The simulated cell, behind the topics of Baxter and the ZED</description>
  <maintainer email="maintainers@foldback.invalid">FoldBack maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>baxter_core_msgs</exec_depend>
  <exec_depend>control_msgs</exec_depend>
  <exec_depend>foldback_core</exec_depend>
  <exec_depend>foldback_garments</exec_depend>
  <exec_depend>foldback_msgs</exec_depend>
  <exec_depend>foldback_ros</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>python3-numba</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
