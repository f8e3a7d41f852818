"""Masks for the photographs of the Clothing data set, with a large model as the teacher.

The photographs are by the data set's contributors, collected by Alexey Grigorev, under CC0.
"""

import csv
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
import torch
from PIL import Image
from scipy import ndimage
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from foldback_core.extras import require
from foldback_core.types import Array

Split: TypeAlias = Literal["training", "tuning"]

TEACHER = "facebook/sam2.1-hiera-tiny"
THINGS = ("Shoes",)
"""The data set's classes that are not laundry."""
_UNUSED = ("Hat", "Not sure", "Other", "Skip")
_TEACHER_PIXELS = 512
"""Half of the teacher's usual side, which is seven times as quick. The photographs are as small."""
_MEAN = (0.485, 0.456, 0.406)
_DEVIATION = (0.229, 0.224, 0.225)
_PROMPTS = (
    ((0.5, 0.5), (0.5, 0.35), (0.5, 0.65)),
    ((0.5, 0.3), (0.4, 0.55), (0.6, 0.55)),
    ((0.5, 0.3), (0.5, 0.25), (0.5, 0.35)),
    ((0.4, 0.5), (0.38, 0.4), (0.62, 0.5)),
)
"""Sets of points that are likely to lie on a top, on pants or on shoes, as shares of x and y."""
_LEAST_AREA = 0.06
_GARMENT_AREA = (0.14, 0.85)
"""Shares of the picture. A garment's mask that is smaller is often only its print."""
_MOST_OF_THE_BORDER = 0.03
_LEAST_SCORE = 0.8
_LEAST_AGREEMENT = 0.94
"""The IoU between the mask that points give and the one that its box gives."""


def split_of(photographer: int) -> Split | None:
    """One photographer in three is kept for acceptance tests, and is never opened."""
    if photographer % 3 == 0:
        return None
    return "tuning" if photographer % 10 == 1 else "training"


class Teacher:
    """Finds the one thing that a photograph shows."""

    def __init__(self) -> None:
        require("transformers", "baselines")
        from transformers import Sam2Config, Sam2Model

        config = Sam2Config.from_pretrained(TEACHER)
        parts = vars(config)
        parts["prompt_encoder_config"].image_size = _TEACHER_PIXELS
        sizes = [[_TEACHER_PIXELS // stride] * 2 for stride in (4, 8, 16)]
        parts["vision_config"].backbone_feature_sizes = sizes
        self._model = Sam2Model.from_pretrained(TEACHER, config=config)

    @torch.inference_mode()
    @torch.autocast("cpu", torch.bfloat16)
    def mask_of(self, photo: Image.Image) -> Array | None:
        """(H, W), or None if the thing runs out of the picture or the teacher is in doubt."""
        pixels = np.array(photo.resize((_TEACHER_PIXELS,) * 2)) / 255
        image = torch.tensor((pixels - _MEAN) / _DEVIATION).float().permute(2, 0, 1)
        embeddings = self._model.get_image_embeddings(image[None])
        points = torch.tensor([_PROMPTS]) * _TEACHER_PIXELS
        labels = torch.ones(points.shape[:-1], dtype=torch.long)
        found = self._model(image_embeddings=embeddings, input_points=points, input_labels=labels)
        masks = _at_size(found.pred_masks[0].flatten(0, 1), photo.size)
        sure = (found.iou_scores.flatten() > _LEAST_SCORE).numpy()
        whole = [mask for mask in masks[sure] if _is_whole(mask)]
        if not whole:
            return None
        first = max(whole, key=np.count_nonzero)
        places = np.argwhere(first)[:, ::-1] / photo.size * _TEACHER_PIXELS
        box = torch.tensor(np.array([[[*places.min(axis=0), *places.max(axis=0)]]])).float()
        found = self._model(image_embeddings=embeddings, input_boxes=box, multimask_output=False)
        mask = _without_specks(_at_size(found.pred_masks[0, 0], photo.size)[0])
        agreement = (mask & first).sum() / (mask | first).sum()
        return mask if agreement > _LEAST_AGREEMENT and _is_whole(mask) else None


def _at_size(logits: Tensor, size: tuple[int, int]) -> Array:
    resized = functional.interpolate(logits[None].float(), size[::-1], mode="bilinear")
    return resized[0].numpy() > 0


def _is_whole(mask: Array) -> bool:
    border = np.concatenate([mask[1], mask[-2], mask[:, 1], mask[:, -2]])
    return bool(mask.mean() > _LEAST_AREA and border.mean() < _MOST_OF_THE_BORDER)


def _without_specks(mask: Array) -> Array:
    """Without islands and holes that are under a hundredth of its area."""
    least = mask.sum() / 100
    for _ in range(2):
        parts, _count = ndimage.label(mask)
        mask = ~(mask & (np.bincount(parts.ravel()) >= least)[parts])
    return mask


def label_photographs(dataset: Path, out: Path, left_out: Collection[str] = ()) -> None:
    """Write `NAME.jpg` and `NAME.mask.png` into a folder for each split, going on after a break.

    `NAME` begins with the photograph's class. `THINGS` go into a subfolder, `things`.
    """
    with (dataset / "images.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["label"] not in _UNUSED]
    tried = out / "tried"
    tried.mkdir(parents=True, exist_ok=True)
    teacher = Teacher()
    for row in tqdm(rows, "photographs", mininterval=10):
        name, split = row["image"], split_of(int(row["sender_id"]))
        source = dataset / "images" / f"{name}.jpg"
        if not split or name in left_out or (tried / name).exists() or not source.exists():
            continue
        mask, thing = teacher.mask_of(Image.open(source).convert("RGB")), row["label"] in THINGS
        if mask is not None and (thing or _GARMENT_AREA[0] < mask.mean() < _GARMENT_AREA[1]):
            folder = out / split / ("things" if thing else "")
            folder.mkdir(parents=True, exist_ok=True)
            stem = f"{row['label'].lower()}-{name}"
            Image.fromarray(mask).save(folder / f"{stem}.mask.png")
            shutil.copyfile(source, folder / f"{stem}.jpg")
        (tried / name).touch()
