# One value for each named joint of an arm.
int32 POSITION_MODE=1

int32 mode
float64[] command
string[] names
