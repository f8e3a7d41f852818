"""What the nodes share: conversions, remote roles, the Fold action server and markers."""
