"""ros2_control's controllers, as Jazzy's behave, over the simulated cell.

The trajectory controller rejects what Jazzy's rejects, aborts on preemption and deactivation, has
the UR driver's path tolerance of 0.2 rad, and sends results at 20 Hz. The grippers abort when they
stall, the force sensors read 29 N unloaded, and continuous joints are reported from -π to π.
"""
