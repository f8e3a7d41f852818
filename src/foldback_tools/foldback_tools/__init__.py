"""The `foldback` command."""

from foldback_core.moves import keep_old_paths

keep_old_paths()
