# One client's hold on the arms. The client repeats it for as long as it lives, and sends it with
# `ended` set to stop the arms and let go. The executor announces in the same way a claim it ends.
string id    # Unique to this claim
string node  # The client's name, for messages
bool ended
uint16 error_code  # With `ended`: why. A constant of Fold's result
string error_msg
