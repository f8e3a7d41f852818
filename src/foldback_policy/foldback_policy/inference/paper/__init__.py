"""The paper's inference as it is written: `foldback-paper`, and its ablations."""
