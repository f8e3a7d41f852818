"""The shipped policy, which is told the creases of each stage, and what all policies share."""
