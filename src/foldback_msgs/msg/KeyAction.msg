# A Pick or Place of one or both arms, and its window: steps `start` up to `stop`.
string kind     # "pick" or "place"; empty for no key action
uint32[] arms   # 0 is the left arm, 1 the right
uint32[] steps  # For each of `arms`, the step at which its gripper changes
uint32 start
uint32 stop
