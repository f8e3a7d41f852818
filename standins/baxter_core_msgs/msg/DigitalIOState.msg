# A button or switch, such as a cuff.
int8 UNPRESSED=0
int8 PRESSED=1

int8 state
bool is_input_only
