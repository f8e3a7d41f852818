"""What a data set holds, and what in it would spoil training."""
