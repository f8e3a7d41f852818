"""Showing a fold in rviz.

The fixed frame is `base`. The displays are the robot, from `robot_description`; the camera's raw
cloud, placed by the calibration, unless `camera:=zed`; and the fold, from `markers`. Each marker
array is the whole picture, so an rviz that starts late shows it too. It stays until the next goal.
Switch a kind of marker off under Fold, Namespaces:

- `status` is the last event, in words.
- `cloud/garment`, `cloud/other`, `cloud/robot` and `cloud/obstacles` are the last observation, in
  purple, grey, pale red and orange.
- `preparation` is the path of a drag or a flattening move.
- `landmarks` are those of the garment as it lay ready.
- `creases` and `expected` are the plan's creases and the outline that they should make, in light
  blue. After an inspection the outline is green or red.
- `plan/verified`, in green, is the history, which never changes.
- `plan/tentative`, in orange, has been executed, but a repair may take it back.
- `plan/editable`, in blue, is still ahead.
- `windows` has each key action's window, arm and step. Picks are pink, and places brown.
- `confidence` has a bead for each token, from red at 0 to green at 1.
- `crops/before` and `crops/after` are what the monitor saw: grey before closing, and green or red
  after the lift. `verdicts` gives its verdict and probability above each hand.
- `exclusion` is a red disc around each failed pick.
- `candidates/chosen`, `candidates/valid` and `candidates/rejected` are the last repair's picks, in
  green, blue and red.
"""
