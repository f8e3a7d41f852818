# One resampled plan of a repair.
float64[6] picks  # Where the left and the right arm would pick; NaN for an arm without a new pick
float64 score
string outcome    # "chosen", "valid", or why it was rejected
string[] cost_names   # Each named cost that is not 0, if the planner ranks by them
float64[] costs
