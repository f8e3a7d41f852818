# One thing that happened in a fold, with its progress at that time.
builtin_interfaces/Time stamp
# started, observed, planned, refined, moved, judged, rolled_back, repaired, stage_done or finished
string kind
string message
uint32 stage          # The stage under way, from 1; 0 before there is a plan
uint32 stages
uint32 retries
KeyAction key_action  # The one under way or next
Verdict[] verdicts    # On `judged`
uint16 error_code     # On `finished`: a constant of Fold's result
