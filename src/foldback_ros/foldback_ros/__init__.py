"""What the nodes share: conversions, remote roles, the Fold action server and markers."""

from foldback_core.moves import keep_old_paths

keep_old_paths()
