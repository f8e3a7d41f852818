"""The policy of model format 3, which reads landmarks and clouds. It is no longer trained."""
