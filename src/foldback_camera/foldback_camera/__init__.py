"""Cloud sources, ingest and calibration."""
