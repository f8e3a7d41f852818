"""The stored formats: cell files and fold logs."""
