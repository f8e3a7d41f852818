"""The masked generative policy: tokenizer, transformer, refinement and repair."""

from foldback_core.moves import keep_old_paths

keep_old_paths()
