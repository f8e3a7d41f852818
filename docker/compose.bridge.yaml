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
      # baxter-zenoh (3b22a05) ignores the next three: it uses Zenoh, on domain 0.
      ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
      ROS_AUTOMATIC_DISCOVERY_RANGE: ${ROS_AUTOMATIC_DISCOVERY_RANGE:-LOCALHOST}
      RMW_IMPLEMENTATION: ${RMW_IMPLEMENTATION:-rmw_zenoh_cpp}
      # Zenoh's router would listen on every interface. The bridge reads this too, as a peer.
      ZENOH_CONFIG_OVERRIDE: 'listen/endpoints={router:["${ZENOH_ROUTER_ENDPOINT:-tcp/127.0.0.1:7447}"],peer:["tcp/127.0.0.1:0"]}'
    volumes:
      - ../config/bridge.yaml:/bridge_topics.yaml:ro

  foldback:
    # So that it stops first, while its command to hold still can reach the robot.
    depends_on: [bridge]
    environment:
      RMW_IMPLEMENTATION: ${RMW_IMPLEMENTATION:-rmw_zenoh_cpp}
