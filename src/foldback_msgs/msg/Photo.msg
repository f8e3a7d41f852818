# A frame's colours, for the log and the preparer.
uint32 width            # 0 if the camera gives no colour
uint8[] colors          # RGB, row by row
float64[12] projection  # 3 by 4: from (x, y, z, 1) in `base` to a pixel's (column, row, 1), scaled
