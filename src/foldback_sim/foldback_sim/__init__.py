"""The simulated cell: cloth, arms, camera, faults, demonstrator and scorer.

Importing it registers its Gymnasium environments, if Gymnasium is installed.
"""

from importlib.util import find_spec

if find_spec("gymnasium"):
    from gymnasium import register

    _MODULE = "foldback_sim.environment.fold_env"
    register("FoldBack/Fold-v0", f"{_MODULE}:FoldEnv", 1.0, max_episode_steps=12)
    register("FoldBack/FoldHands-v0", f"{_MODULE}:FoldHandsEnv", 1.0, max_episode_steps=600)
