"""The `foldback` command."""
