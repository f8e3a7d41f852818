"""The step policy, of model format 1. Its tokens are codes for any four steps of one arm."""
