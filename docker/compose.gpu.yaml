# An NVIDIA GPU, for training and for rviz. The host needs the NVIDIA Container Toolkit.
x-gpu: &gpu
  deploy:
    resources:
      reservations:
        devices:
          - {driver: nvidia, count: all, capabilities: [gpu, compute, utility, graphics, display]}

services:
  foldback: *gpu
  sim: *gpu
