"""Training the policy that is told the creases."""
