<?xml version="1.0"?>
<package format="3">
  <name>foldback_bringup</name>
  <version>0.1.0</version>
  <description>Launch files and configuration for the real and the simulated cell</description>
  <maintainer email="maintainers@foldback.invalid">FoldBack maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>foldback_camera</exec_depend>
  <exec_depend>foldback_executor</exec_depend>
  <exec_depend>foldback_monitor</exec_depend>
  <exec_depend>foldback_policy</exec_depend>
  <exec_depend>foldback_ros</exec_depend>
  <exec_depend>foldback_sim</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rviz2</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
