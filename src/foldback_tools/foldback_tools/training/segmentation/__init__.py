"""Training the network that tells cloth from table, on top views that are drawn for it."""
