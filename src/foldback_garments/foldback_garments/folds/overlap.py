"""The paper's measure of a final fold, for simulated and real ones alike."""

import shapely

LEAST_IOU = 0.80


def mask_iou(first: shapely.Geometry, second: shapely.Geometry) -> float:
    union = first.union(second).area
    return first.intersection(second).area / union if union else 0.0
