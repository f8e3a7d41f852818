# rviz on the host's X display.
x-rviz: &rviz
  build:
    args:
      RVIZ: "true"
  environment:
    DISPLAY: ${DISPLAY:?rviz needs an X display}
  volumes:
    - /tmp/.X11-unix:/tmp/.X11-unix:ro

services:
  foldback:
    <<: *rviz
    command: ros2 launch foldback_bringup real.launch.py cell_file:=/cell/cell.yaml rviz:=true ${LAUNCH_ARGUMENTS:-}
  sim:
    <<: *rviz
    command: ros2 launch foldback_bringup sim.launch.py rviz:=true ${LAUNCH_ARGUMENTS:-}
