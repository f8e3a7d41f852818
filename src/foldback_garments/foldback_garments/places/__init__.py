"""Where each visible point of a garment belongs on the flat garment, and what follows from that."""
