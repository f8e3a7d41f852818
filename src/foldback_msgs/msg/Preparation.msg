# The next scripted motion outside the plan, or that none is needed.
string kind           # ready, drag, turn, flatten, aside or transfer
string garment        # Its category, or auto for as long as that is not known
string message
float64 area          # That the garment was seen to cover, square metres
float64[] actions     # As in a Plan
float64[] landmarks   # x y z triples in `base`, m
uint32[] failed       # Once it has been tried, the arms whose grasp failed
string move           # The preparer's own name for this sort of motion
bool restartable true # Once ready, whether it expects to flatten this garment again
float64[] creases     # Of a garment that is ready to be stacked, as in an Inspection
float64 disorder      # How far from flat the garment seemed before a flattening move, m
float64[] held        # x y pairs: where on the flat garment such a move takes hold, m
float64 span          # How far apart two picks are on the flat garment, m, or 0
