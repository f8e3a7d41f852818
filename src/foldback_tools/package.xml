<?xml version="1.0"?>
<package format="3">
  <name>foldback_tools</name>
  <version>0.1.0</version>
  <description>The foldback command</description>
  <maintainer email="maintainers@foldback.invalid">FoldBack maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>foldback_camera</exec_depend>
  <exec_depend>foldback_core</exec_depend>
  <exec_depend>foldback_executor</exec_depend>
  <exec_depend>foldback_garments</exec_depend>
  <exec_depend>foldback_learn</exec_depend>
  <exec_depend>foldback_monitor</exec_depend>
  <exec_depend>foldback_policy</exec_depend>
  <exec_depend>foldback_ros</exec_depend>
  <exec_depend>foldback_sim</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
