"""The tokens of a policy whose every stage is one Pick and one Place."""
