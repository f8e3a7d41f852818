# A Pick that failed for `arms`.
KeyAction pick
uint32[] arms
float64[] left_memory  # Every failed pick of that arm so far, as x y pairs in `base`, m
float64[] right_memory
