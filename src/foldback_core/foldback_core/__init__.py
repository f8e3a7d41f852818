"""Types, settings, kinematics, the role interfaces and the one fold loop."""

from foldback_core.moves import keep_old_paths

keep_old_paths()
