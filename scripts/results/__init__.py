"""The measured tables of docs/results.md and the README, from recorded trials of one commit."""
