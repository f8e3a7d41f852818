string joint_name
uint16 component
float64 position
float64 velocity
float64 acceleration
