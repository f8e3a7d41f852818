"""The classical peer: the demonstrator's geometry on recognised landmarks, with no policy."""
