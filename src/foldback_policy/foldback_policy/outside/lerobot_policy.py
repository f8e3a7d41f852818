"""A checkpoint of LeRobot's, as `policy_process` runs it. It imports nothing of FoldBack's."""

import json
from pathlib import Path
from typing import Any

import torch
from lerobot.configs.policies import PreTrainedConfig
from lerobot.policies.factory import get_policy_class, make_pre_post_processors

_IMAGE = "observation.images.camera"


def _training_rate(model: Path) -> float | None:
    """That of the set that it was trained on, if the set is still where it then was."""
    try:
        root = json.loads((model / "train_config.json").read_text())["dataset"]["root"]
        return float(json.loads(Path(root, "meta/info.json").read_text())["fps"])
    except (OSError, KeyError, TypeError, ValueError):
        return None


class LeRobotPolicy:
    """The policy between its own pre- and post-processors, on a GPU if there is one."""

    def __init__(self, model: Path | None) -> None:
        if model is None or not (model / "config.json").is_file():
            raise ValueError("the model must be a checkpoint's pretrained_model folder")
        config = PreTrainedConfig.from_pretrained(model)
        config.device = "cuda" if torch.cuda.is_available() else "cpu"
        self._policy = get_policy_class(config.type).from_pretrained(model, config=config).eval()
        self._before, self._after = make_pre_post_processors(
            config, model, preprocessor_overrides={"device_processor": {"device": config.device}}
        )
        self._inputs = config.input_features
        self.HISTORY, self.IMAGE = config.n_obs_steps, _IMAGE in self._inputs
        if rate := _training_rate(model):
            self.FPS = rate

    def reset(self) -> None:
        self._policy.reset()

    def predict_action_chunk(self, batch: dict[str, Any]) -> Any:
        if missing := self._inputs.keys() - batch.keys():
            raise ValueError(f"it needs {sorted(missing)}, which FoldBack's export does not have")
        tensors = {key: torch.from_numpy(batch[key]) for key in self._inputs}
        if self.IMAGE:
            images, shape = tensors[_IMAGE], self._inputs[_IMAGE].shape
            resized = torch.nn.functional.interpolate(
                images.flatten(end_dim=-4), tuple(shape[1:]), mode="bilinear", antialias=True
            )
            tensors[_IMAGE] = resized.reshape(*images.shape[:-3], *shape)
        with torch.inference_mode():
            chunk = self._policy.predict_action_chunk(
                self._before(tensors | {"task": batch["task"]})
            )
            return self._after(chunk)
