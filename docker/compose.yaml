# FoldBack on a real cell. The files beside this one add the bridge, a GPU and rviz.
#
# Set these in the environment, or in docker/.env:
#   CELL_DIR, CELL_USER   The folder that is mounted at /cell, and the user who owns it
#   LAUNCH_ARGUMENTS      Such as dry_run:=true
#   RMW_IMPLEMENTATION    The drivers' middleware. The image has Fast DDS, Cyclone DDS and Zenoh
#   ROS_AUTOMATIC_DISCOVERY_RANGE   Under DDS, SUBNET reaches other machines
#   TORCH_INDEX_URL       PyTorch's index of CPU builds makes a smaller image
name: foldback

x-foldback: &foldback
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args:
      TORCH_INDEX_URL: ${TORCH_INDEX_URL:-}
  init: true
  # `ros2 launch` passes SIGINT on to the nodes, and the executor then stops the arms.
  stop_signal: SIGINT
  stop_grace_period: 20s
  # Nothing may start moving by itself.
  restart: "no"

services:
  foldback:
    <<: *foldback
    command: ros2 launch foldback_bringup real.launch.py cell_file:=/cell/cell.yaml ${LAUNCH_ARGUMENTS:-}
    # Fast DDS sends to the robot's and the camera's drivers by shared memory, so they must share a user.
    network_mode: host
    ipc: host
    user: ${CELL_USER:-1000:1000}
    environment:
      ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
      ROS_AUTOMATIC_DISCOVERY_RANGE: ${ROS_AUTOMATIC_DISCOVERY_RANGE:-LOCALHOST}
      # Jazzy's own default, which needs no router.
      RMW_IMPLEMENTATION: ${RMW_IMPLEMENTATION:-rmw_fastrtps_cpp}
    volumes:
      - type: bind
        source: ${CELL_DIR:-${HOME}/foldback-cell}
        target: /cell
        bind:
          create_host_path: false

  sim:
    <<: *foldback
    profiles: [sim]
    command: ros2 launch foldback_bringup sim.launch.py ${LAUNCH_ARGUMENTS:-}
    # With no network, a simulation cannot reach a robot.
    network_mode: none
    shm_size: 512m
