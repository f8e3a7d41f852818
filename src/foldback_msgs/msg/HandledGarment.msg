# One garment of a pile, once it lies on the stack or among the rejects.
uint32 number      # From 1
bool stacked
string garment     # The category, as it was given or recognised
uint16 error_code  # Why it was rejected: a constant of Fold's result
string error_msg
uint32 retries
bool judged_neat   # Before it was stacked
float64 quality
builtin_interfaces/Time started
builtin_interfaces/Time ended
