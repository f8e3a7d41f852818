"""The masked generative policy: tokenizer, transformer, refinement and repair."""
