"""What the simulated camera has to look at: tables, hands, things and people."""
