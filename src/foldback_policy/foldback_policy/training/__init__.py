"""Training a policy from demonstrations."""
