"""The simulated cell: cloth, arms, camera, faults, demonstrator and scorer."""

from foldback_core.moves import keep_old_paths

keep_old_paths()
