# Whether an arm has struck or is squeezing something.
std_msgs/Header header
bool collision_state
