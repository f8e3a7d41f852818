# The arms as measured at `stamp`. The left arm comes first.
builtin_interfaces/Time stamp
float64[14] joints  # Per arm: s0 s1 e0 e1 w0 w1 w2, rad
float64[16] hands   # Per arm: fingertip x y z in `base`, quaternion xyzw, gripper (1 is closed)
float64[] other_joints  # For arms that have not seven joints each. `joints` is then all NaN
