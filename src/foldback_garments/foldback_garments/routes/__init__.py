"""Where two hands pick and how they move, to fold a garment of a known outline by geometry."""
