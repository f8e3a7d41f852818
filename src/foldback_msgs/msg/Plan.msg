# A whole fold. Steps before `verified` are history, and those up to `cursor` tentative.
float64[] actions     # 16 numbers a step, laid out as RobotState's `hands`
uint32 cursor
uint32 verified
int64[] tokens        # The left arm's stream, then the right arm's
float64[] confidence  # Each token's probability when it was last generated
float64[] context     # Private to the planner
float64[] creases     # For each that it is to make, a point on it and the direction of its flap
string[] cost_names   # Each named cost that is not 0, if the planner ranks by them
float64[] costs
