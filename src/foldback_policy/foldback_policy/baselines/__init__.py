"""What the paper compares with: DP3, SKIL, and its own backbone."""
