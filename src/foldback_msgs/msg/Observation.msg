# What ingest makes of one cloud. Points are x y z triples in `base`, m.
builtin_interfaces/Time stamp
RobotState state
float32[] points      # The sampled cloud, without the robot
uint8[] garment       # 1 for each of `points` that is garment, or 2 for a thing that lies on it
uint8[] pieces        # For each of `points`, its piece of cloth or 0. Empty if there is no other piece
float64[3] table      # The table's plane: z = table . (x, y, 1)
float32[] dense       # Every point of the crop that is not the robot
float32[] robot       # Every point that is the robot
float32[] obstacles   # Every point on or over the table that is neither cloth nor the robot
float32[] no_depth    # Places in a large patch that gives no depth, and may hide the garment
uint16[] garment_colors  # Each is 0xRGB
float64[3] viewpoint  # Where the camera is
uint32 image_width    # 0 without an image
uint8[] image         # RGB, row by row
float32[] close_up    # A square image of the garment, x y z r g b a pixel, or empty
