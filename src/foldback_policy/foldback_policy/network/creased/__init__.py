"""The shipped policy, which is told the creases of each stage. Models of format 4 hold it."""
