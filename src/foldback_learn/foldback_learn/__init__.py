"""What policy and monitor share: data sets, PointNet, model files and the training loop."""

from foldback_core.moves import keep_old_paths

keep_old_paths()
