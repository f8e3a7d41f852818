"""Reading a fold's log: its report and its score."""
