<?xml version="1.0"?>
<package format="3">
  <name>foldback_camera</name>
  <version>0.1.0</version>
  <description>Cloud ingest, calibration and the camera node</description>
  <maintainer email="maintainers@foldback.invalid">FoldBack maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>foldback_core</exec_depend>
  <exec_depend>foldback_learn</exec_depend>
  <exec_depend>foldback_msgs</exec_depend>
  <exec_depend>foldback_ros</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
