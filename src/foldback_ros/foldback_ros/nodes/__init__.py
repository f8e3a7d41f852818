"""What every node is made of: parameters, heartbeats, clocks and spinning."""
