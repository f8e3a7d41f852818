"""Demonstrations: making, recording, exchanging and inspecting them."""
