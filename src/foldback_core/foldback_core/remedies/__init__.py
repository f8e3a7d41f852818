"""What the fold loop does outside the plan: scripted motions, inspecting and mending."""
