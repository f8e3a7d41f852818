# One thing that happened in a fold, with its progress at that time.
builtin_interfaces/Time stamp
# started, observed, preparing, recognised, planned, refined, moved, judged, watched, rolled_back,
# repaired, stage_done, inspected, mending, verdict, parking or finished
string kind
string message
uint32 stage          # The stage under way, from 1; 0 before there is a plan
uint32 stages
uint32 retries
KeyAction key_action  # The one under way or next
Verdict[] verdicts    # On `judged` and `watched`
Inspection[<=1] inspection  # On `planned`, `inspected` and `verdict`
uint16 error_code     # On `finished`: a constant of Fold's result
