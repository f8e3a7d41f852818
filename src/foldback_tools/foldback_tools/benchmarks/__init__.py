"""What `foldback bench` measures."""
