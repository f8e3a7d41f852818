# One step of the simulated arms, as it truly was, whatever the robot's topics were made to say.
builtin_interfaces/Time stamp
float64[14] joints   # Per arm: s0 s1 e0 e1 w0 w1 w2, rad
float64[14] command  # The latest position command that was sent, even if it was dropped
bool commanded       # Whether one was sent during this step
float64[] other_joints   # For arms that have not seven joints each. `joints` is then all NaN
float64[] other_command  # Likewise for `command`
