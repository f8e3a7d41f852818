<?xml version="1.0"?>
<package format="3">
  <name>foldback_monitor</name>
  <version>0.1.0</version>
  <description>The grasp monitor and its node</description>
  <maintainer email="maintainers@foldback.invalid">FoldBack maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>foldback_core</exec_depend>
  <exec_depend>foldback_garments</exec_depend>
  <exec_depend>foldback_learn</exec_depend>
  <exec_depend>foldback_msgs</exec_depend>
  <exec_depend>foldback_ros</exec_depend>
  <exec_depend>python3-numpy</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
