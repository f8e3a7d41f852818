"""The node graph, and the starting of it on a network of its own.

Each node is a process of its own. Names without a leading `/` are in FoldBack's namespace.

- `fold_server` runs the fold loop, calls the next four nodes, and offers the actions `fold` and
  `fold_all`.
- `camera` ingests a cloud on request, by `camera/observe`, and feeds the executor's watch.
- `policy` keeps no state. It offers `policy/ingest_settings`, `policy/prepare`, `policy/plan`,
  `policy/resume`, `policy/refine` and `policy/repair`.
- `monitor` judges grasps and folds, by `monitor/judge` and `monitor/inspect`.
- `executor` checks motions and commands the arms, by `executor/command`.
- `simulator` publishes the robot's and the camera's topics, and `/clock`. It offers
  `simulator/score`, `simulator/inject`, `simulator/next_garment` and `simulator/witness`.

Every service answers with an `error_code` and an `error_msg`. Settings cross as JSON, and points as
float32. If a node of your own offers no `policy/prepare` or `monitor/inspect`, folds go without.

They publish these topics:

- `events` (`foldback_msgs/Event`; reliable, depth 100) has every event of every goal.
- `markers` (`visualization_msgs/MarkerArray`; transient local) is the fold's picture for rviz.
- `NODE/heartbeat` (`std_msgs/Empty`; best effort) beats ten times a second.
- `NODE/process` (`std_msgs/String`; best effort) gives the process's id and host with each beat.
- `camera/watch` (`sensor_msgs/PointCloud2`; best effort) has each frame's points in and around the
  workspace. They are thinned, in `base`, and stamped with their capture.
- `executor/controllers` (`std_msgs/String`; reliable, transient local) names the controllers that
  a client must stop if the executor falls silent.
- `executor/braked` (`std_msgs/Empty`; reliable) is that client's word that it has stopped them.
- `/diagnostics` (`diagnostic_msgs/DiagnosticArray`; reliable) comes once a second from each node.
  It is OK, or a warning with the node's present problem or last error.

Motion, staleness and stamps use the node's clock, so they follow `use_sim_time`. Heartbeats and the
deadlines of service calls use wall time. The policy and the monitor never follow `/clock`.

A launch refuses an unknown argument before any node starts. A launch file that includes ours may
have names of its own: only an undeclared one that resembles one of ours is refused.
"""
