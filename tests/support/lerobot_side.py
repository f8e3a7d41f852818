"""Run by a Python that has LeRobot: `read SET FILE.npz`, or `write SET FILE.npz`."""

import sys

import numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset


def read(root, file):
    """Save what LeRobot makes of a set, with each frame's next action as a policy asks for it."""
    dataset = LeRobotDataset("local/set", root, delta_timestamps={"action": [0, 1 / 4]})
    frames = [dataset[index] for index in range(len(dataset))]
    keys = ("action", "observation.state", "observation.point_cloud", "episode_index", "task")
    keys += tuple(dataset.meta.camera_keys)
    arrays = {key: np.array([np.asarray(frame[key]) for frame in frames]) for key in keys}
    np.savez(file, mean=dataset.meta.stats["action"]["mean"], **arrays)


def write(root, file):
    """Record the saved frames as two episodes, as a lab would."""
    saved = dict(np.load(file))
    names, fps = saved.pop("names").tolist(), int(saved.pop("fps"))
    features = {
        key: {"dtype": "float32", "shape": v.shape[1:], "names": names if v.ndim == 2 else None}
        for key, v in saved.items()
    }
    dataset = LeRobotDataset.create("local/set", fps, features, root=root, use_videos=False)
    for _ in range(2):
        for row in zip(*saved.values(), strict=True):
            frame = dict(zip(saved, row, strict=True))
            if dataset.meta.info["codebase_version"] == "v2.1":
                dataset.add_frame(frame, task="Fold.")
            else:
                dataset.add_frame(frame | {"task": "Fold."})
        dataset.save_episode()
    if hasattr(dataset, "finalize"):
        dataset.finalize()


if __name__ == "__main__":
    {"read": read, "write": write}[sys.argv[1]](*sys.argv[2:])
