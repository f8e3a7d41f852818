<?xml version="1.0" encoding="UTF-8"?>
<!-- The Fast DDS profile of FoldBack's processes. It names no peer and no transport, so how far
     traffic reaches is up to ROS_AUTOMATIC_DISCOVERY_RANGE, with this file or without it. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="foldback" is_default_profile="true">
    <rtps>
      <!-- Ask to be sent data by UDP only. A shared-memory port can outlive a killed process
           looking healthy, and its senders then never turn to the process that replaces it. -->
      <defaultUnicastLocatorList>
        <locator>
          <udpv4/>
        </locator>
      </defaultUnicastLocatorList>
      <!-- A new node whose first greeting goes unanswered is found at the next announcement. -->
      <builtin>
        <discovery_config>
          <leaseAnnouncement>
            <sec>1</sec>
          </leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
  <!-- How long an answer waits for its client to be discovered, before it is dropped. -->
  <data_writer profile_name="service">
    <qos>
      <reliability>
        <max_blocking_time>
          <sec>1</sec>
        </max_blocking_time>
      </reliability>
    </qos>
  </data_writer>
</profiles>
