# The monitor's judgement of one arm's grasp.
uint8 arm  # 0 is the left arm, 1 the right
float64 probability
bool verified
float32[] before  # The two crops that it saw, as x y z triples. Empty in events and feedback
float32[] after
