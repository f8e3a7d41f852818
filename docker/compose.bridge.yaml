# The lab's own bridge to Baxter. Its image must start the bridge by itself.
services:
  bridge:
    image: ${BRIDGE_IMAGE:?name your bridge's image}
    init: true
    network_mode: host
    ipc: host
    user: ${BRIDGE_USER:-root}
    environment:
      ROS_MASTER_URI: ${ROS_MASTER_URI:?Baxter's master, on port 11311}
      ROS_IP: ${ROS_IP:?this machine's address, as Baxter reaches it}
      ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
      ROS_AUTOMATIC_DISCOVERY_RANGE: ${ROS_AUTOMATIC_DISCOVERY_RANGE:-LOCALHOST}
      RMW_IMPLEMENTATION: ${RMW_IMPLEMENTATION:-rmw_zenoh_cpp}
    volumes:
      - ../config/bridge.yaml:/bridge_topics.yaml:ro

  foldback:
    # So that it stops first, while its command to hold still can reach the robot.
    depends_on: [bridge]
