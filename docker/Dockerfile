# FoldBack on the official ROS 2 Jazzy image. The build context is the repository's root.
FROM ros:jazzy-ros-base

ARG RVIZ=false
# The ROS repository keeps only the newest version of a package, so a pin would soon stop building.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        libegl1 libgl1 libgomp1 libusb-1.0-0 python3-dev python3-venv \
        ros-jazzy-control-msgs \
        ros-jazzy-rmw-cyclonedds-cpp ros-jazzy-rmw-zenoh-cpp ros-jazzy-robot-state-publisher \
    && if [ "$RVIZ" = true ]; then apt-get install -y --no-install-recommends ros-jazzy-rviz2; fi \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/foldback
ENV PIP_NO_CACHE_DIR=1

# torch is most of the image, so it has a layer of its own that a change of source leaves alone.
ARG TORCH_INDEX_URL=""
COPY requirements.lock .
# hadolint ignore=DL3013
RUN /usr/bin/python3 -m venv --system-site-packages .venv \
    && .venv/bin/pip install --constraint requirements.lock \
        ${TORCH_INDEX_URL:+"--extra-index-url=$TORCH_INDEX_URL"} torch

COPY . .
RUN make setup && rm -rf log

ENV PATH=/opt/foldback/.venv/bin:$PATH HOME=/cell
RUN install -d -o 1000 -g 1000 /cell
USER 1000:1000
WORKDIR /cell
ENTRYPOINT ["/opt/foldback/docker/entrypoint"]
CMD ["foldback", "--help"]
