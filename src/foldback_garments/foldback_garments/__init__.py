"""What a garment is, for the simulator and the policy alike: its category, cut and landmarks."""
