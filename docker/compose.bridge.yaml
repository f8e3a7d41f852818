# The lab's own bridge to Baxter. Its image must start the bridge by itself.
services:
  bridge:
    image: ${BRIDGE_IMAGE:?name your bridge's image}
    init: true
    network_mode: host
    ipc: host
    user: ${CELL_USER:-1000:1000}
    environment:
      ROS_MASTER_URI: ${ROS_MASTER_URI:?Baxter's master, on port 11311}
      ROS_IP: ${ROS_IP:?this machine's address, as Baxter reaches it}
      ROS_HOME: /tmp
      ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
      ROS_AUTOMATIC_DISCOVERY_RANGE: ${ROS_AUTOMATIC_DISCOVERY_RANGE:-LOCALHOST}
      RMW_IMPLEMENTATION: ${RMW_IMPLEMENTATION:-rmw_fastrtps_cpp}
    volumes:
      - ../config:/foldback/config:ro

  foldback:
    # So that it stops first, while its command to hold still can reach the robot.
    depends_on: [bridge]
