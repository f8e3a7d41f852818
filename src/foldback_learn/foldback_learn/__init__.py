"""What policy and monitor share: data sets, PointNet, model files and the training loop."""
