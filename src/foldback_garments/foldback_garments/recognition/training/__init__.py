"""Training the landmark net on outlines, drawn and real, as a camera would see them."""
