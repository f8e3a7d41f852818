"""The grasp monitor: crops, classifier and training."""
