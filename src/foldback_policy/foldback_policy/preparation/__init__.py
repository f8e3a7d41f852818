"""Scripted motions, aimed by the camera, that flatten, turn and drag a garment."""
