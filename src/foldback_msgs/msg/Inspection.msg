# How a garment lies, beside what the stages so far should have made of it. Outlines are x y pairs
# in `base`, m.
bool neat
float64 quality     # From 0 to 1. It is 0.5 at the limit of `neat`
string message
float64[] flat      # The outline that it would have if it were unfolded again
float64[] creases   # For each, a point on it and the direction of its flap
float64[] expected  # The outline that those make
float64 thickness   # Of one layer
float64[] meant     # All of the plan's creases, likewise
float64[2] size     # The sides of the cloth that was seen, the shorter first
