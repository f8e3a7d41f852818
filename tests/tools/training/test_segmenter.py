import numpy as np
import torch
from PIL import Image

from foldback_camera.segmentation.network import CLOTH, OTHER, PLANES, TABLE, load_segmenter
from foldback_learn.training import Schedule
from foldback_tools.training.segmentation.frames import episode_frames
from foldback_tools.training.segmentation.photographs import split_of
from foldback_tools.training.segmentation.procedure import train_segmenter


def write_photo(folder):
    folder.mkdir(parents=True)
    mask = np.zeros((200, 150), bool)
    mask[50:150, 40:110] = True
    colors = np.where(mask[..., None], (200, 20, 20), (120, 120, 100)).astype(np.uint8)
    Image.fromarray(colors).save(folder / "a.jpg")
    Image.fromarray(mask).save(folder / "a.mask.png")


def test_the_acceptance_photographers_are_in_no_split():
    assert {split_of(3 * number) for number in range(100)} == {None}
    assert {split_of(number) for number in (1, 2)} == {"tuning", "training"}


def test_frames_have_the_labels_that_the_shipped_network_learned_and_train_another(tmp_path):
    write_photo(tmp_path / "photos")
    write_photo(tmp_path / "photos" / "things")
    frames = episode_frames(tmp_path / "photos", 12, seed=6)
    planes, labels = torch.tensor(frames[..., :PLANES]), frames[..., PLANES]
    assert set(np.unique(labels)) == {TABLE, CLOTH, OTHER}
    found = load_segmenter()(planes).argmax(1).numpy() == CLOTH
    assert (found & (labels == CLOTH)).sum() > 0.8 * (found | (labels == CLOTH)).sum()

    np.save(tmp_path / "0.npy", frames)
    train_segmenter(tmp_path, Schedule(steps=2, batch=4), tmp_path / "model")
    assert load_segmenter(tmp_path / "model")(planes[:1]).shape == (1, 3, *labels.shape[1:])
