"""The paper's comparisons, and ours, as resumable runs of paired trials."""
