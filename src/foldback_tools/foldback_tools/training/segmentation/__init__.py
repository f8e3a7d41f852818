"""Making the network that labels table, cloth and other things."""
