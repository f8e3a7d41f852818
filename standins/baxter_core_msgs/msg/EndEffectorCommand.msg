# An order to a gripper. Its state echoes `sender` and `sequence`; `args` is JSON.
string CMD_CALIBRATE=calibrate
string CMD_CLEAR_CALIBRATION=clear_calibration
string CMD_CONFIGURE=configure
string CMD_GO=go
string CMD_RESET=reset

uint32 id
string command
string args
string sender
uint32 sequence
