import numpy as np
import pytest
from PIL import Image

from foldback_camera.ingest import ingest
from foldback_core.cell import CameraPose, Cell
from foldback_core.errors import FoldBackError
from foldback_core.formats.cell_file import save_cell
from foldback_core.settings import IngestSettings
from foldback_tools.data.exchange.depth_images import read_depth_cloud
from foldback_tools.data.exchange.flatnfold import open_source
from foldback_tools.data.exchange.source import Request
from support import made_recordings as made
from support.command import run
from support.outside_formats import EPOCH, TABLE, imported, pose_rows, write_flatnfold
from support.real_frame import DEPTH_FRAME, real_points


def test_the_layout_imports_to_the_same_trajectories(tmp_path, capfd):
    write_flatnfold(tmp_path / "in/robot_towel_resize/towel_red_1")
    write_flatnfold(tmp_path / "in/robot_towel_resize/pant_grey_1")
    outcome = imported(capfd, tmp_path / "in", tmp_path / "out")
    made.assert_is_the_demonstration(outcome.episodes.pop("robot_towel_resize-towel_red_1"))
    assert not outcome.episodes
    assert outcome.json["notes"] == ["left out 1 demonstrations of pants"]
    other = imported(capfd, tmp_path / "in", tmp_path / "other", garment="shirt")
    assert other.status == 2
    assert "choose --garment from pants, towel" in other.err


@pytest.mark.parametrize(("folder", "suffix"), [("RGB", ".PNG"), ("color", ".jpeg")])
def test_letter_case_and_usual_suffixes_do_not_cost_the_colour(tmp_path, capfd, folder, suffix):
    images = (write_flatnfold(tmp_path / "in/towel_1") / "bag_images").rename(
        tmp_path / "in/towel_1/Bag_Images"
    )
    (tmp_path / "in/__MACOSX/towel_1/bag_images").mkdir(parents=True)
    (images / "depth").rename(images / "Depth")
    for path in list((images / "rgb").rename(images / folder).iterdir()):
        Image.open(path).save(path.with_suffix(suffix), quality=100, subsampling=0)
        path.rename(path.with_name(f"._{path.name}"))
    outcome = imported(capfd, tmp_path / "in", tmp_path / "out")
    made.assert_is_the_demonstration(outcome.episodes["towel_1"])
    assert outcome.json["notes"] == outcome.json["skipped"] == []


def test_colour_is_never_dropped_silently(tmp_path, capfd):
    colors = write_flatnfold(tmp_path / "towel_1") / "bag_images/rgb"
    for path in list(colors.iterdir()):
        path.rename(path.with_suffix(".exr"))
    assert ".exr, are not named TIME" in imported(capfd, colors.parents[1], tmp_path / "a").err
    colors.rename(tmp_path / "elsewhere")
    assert "no colour" in imported(capfd, tmp_path / "towel_1", tmp_path / "b").json["notes"][0]


@pytest.mark.parametrize(
    ("name", "garment", "kept"),
    [
        ("pants_grey_1", "towel", False),
        ("Grey-Trousers2", "towel", False),
        ("T-Shirt 3", "shirt", False),
        ("long_tshirt_1", "tshirt", False),
        ("long_tshirt_1", "long-tshirt", True),
        ("short_towel_1", "towel", True),
        ("jeans_1", "jeans", True),
        ("demo_1", "towel", True),
    ],
)
def test_a_folder_that_names_another_garment_is_left_out(tmp_path, name, garment, kept):
    source = open_source([tmp_path / "unnamed", tmp_path / name], Request(tmp_path, garment))
    assert (name in dict(source.episodes), not source.notes) == (kept, kept)


def test_an_uneven_rate_and_nan_cells_lose_no_pick(tmp_path, capfd):
    times = np.cumsum(np.random.default_rng(0).uniform(1 / 5.6, 1 / 3.3, 27)) - 0.2
    rows = pose_rows(times)
    closes = next(index for index, row in enumerate(rows) if row["left_gripper"])
    rows[closes]["left_pos"] = rows[0]["right_ori"] = rows[closes + 3]["left_gripper"] = "nan"
    outcome = imported(capfd, write_flatnfold(tmp_path / "towel_1", rows), tmp_path / "out")
    actions = outcome.episodes["towel_1"].actions
    steps, arms = np.nonzero(np.diff(actions[..., 7], axis=0))
    assert arms.tolist() == [0, 1, 0, 1]
    assert actions[steps[0] + 1, 0, :3] == pytest.approx([0.56, 0.14, -0.145], abs=0.005)
    assert len(actions) == round((times[-1] - times[1]) / 0.24)


def test_unfolding_in_the_air_is_trimmed_unless_kept(tmp_path, capfd):
    unfolding = made.hands(pick_z=0.2)[: made.OPENS]
    hands = np.concatenate([unfolding, made.hands()])
    source = write_flatnfold(tmp_path / "towel_1", pose_rows(np.arange(len(hands)) * 0.24, hands))
    made.assert_is_the_demonstration(imported(capfd, source, tmp_path / "a").episodes["towel_1"])
    whole = imported(capfd, source, tmp_path / "b", "--keep-unfolding").episodes["towel_1"]
    assert len(whole.actions) == len(hands) - 1


def test_broken_episodes_are_named_and_a_second_run_adds_the_mended(tmp_path, capfd):
    source, out, first = tmp_path / "in", tmp_path / "out", f"bag_images/depth/{EPOCH}.png"
    for name in ("good", "no_table", "torn", "bytes"):
        write_flatnfold(source / name)
    write_flatnfold(source / "air", pose_rows(hands=made.hands(pick_z=0.2)))
    write_flatnfold(source / "idle", pose_rows(made.TIMES[:3]))
    (source / "no_table" / TABLE).rename(tmp_path / TABLE)
    (source / "torn" / first).write_bytes((source / "good" / first).read_bytes()[:200])
    Image.new("L", (160, 90)).save(source / "bytes" / first)
    outcome = imported(capfd, source, out)
    causes = {row["episode"]: row["cause"] for row in outcome.json["skipped"]}
    expected = {"air": "--keep-unfolding", "bytes": "16-bit", "idle": "ever closes"}
    expected |= {"no_table": f"no {TABLE}", "torn": f"{EPOCH}.png"}
    assert list(outcome.episodes) == ["good"]
    assert causes.keys() == expected.keys()
    assert all(words in causes[name] for name, words in expected.items())

    (tmp_path / TABLE).rename(source / "no_table" / TABLE.upper())
    again = run(capfd, "import", source, "--garment", "towel", "--out", out)
    assert "episodes: 2\nadded: 1\nskipped:\n  episode=air" in again.out
    other = imported(capfd, source, out, "--keep-unfolding")
    assert other.status == 2
    assert "already holds other data" in other.err


def test_a_source_with_nothing_usable_is_bad_input_and_leaves_no_folder(tmp_path, capfd):
    (tmp_path / "empty").mkdir()
    write_flatnfold(tmp_path / "mixed/towel_1").joinpath(TABLE).write_text("a,b")
    (tmp_path / "mixed/one.bag").touch()
    causes = {"absent": "does not exist", "empty": "nothing to import", "mixed": "several sources"}
    for source, cause in (causes | {"mixed/towel_1": "header row"}).items():
        outcome = imported(capfd, tmp_path / source, tmp_path / "out")
        assert (outcome.status, outcome.err.count("\n")) == (2, 1)
        assert cause in outcome.err
        assert not (tmp_path / "out").exists()


def test_a_cell_file_as_windows_saves_it_places_the_camera(tmp_path, capfd):
    x, y, z = CameraPose().position
    save_cell(Cell(camera=CameraPose(position=(x, y, z + 0.03))), cell := tmp_path / "cell.yaml")
    cell.write_text("\ufeff\n" + cell.read_text(), newline="\r\n")
    source = write_flatnfold(tmp_path / "towel_1")
    view = imported(capfd, source, tmp_path / "out", "--cell", cell).episodes["towel_1"]
    assert view.observations[0].table_height(0.7, 0) == pytest.approx(-0.115, abs=0.001)


@pytest.mark.parametrize("size", [(1920, 1080), (1280, 720), (480, 270)])
def test_the_real_depth_frame_has_its_table_and_garment_at_any_size(tmp_path, size):
    real_points()
    millimetres = np.asarray(Image.open(DEPTH_FRAME).convert("L")) * (4000 / 255)
    depth = Image.fromarray(millimetres.astype(np.uint16)).resize(size, Image.Resampling.NEAREST)
    depth.save(tmp_path / "depth.png", compress_level=1)
    cloud = read_depth_cloud(tmp_path / "depth.png", None, 0.0)
    seen = ingest(cloud, Cell(), IngestSettings(), made.episode().observations[0].state)
    assert seen.table_height(0.7, 0) == pytest.approx(-0.143, abs=0.005)
    assert seen.garment_points[:, :2].mean(axis=0) == pytest.approx([0.78, 0.0], abs=0.05)


def test_an_image_past_the_limit_is_refused(tmp_path):
    Image.new("I;16", (5000, 2)).save(tmp_path / "depth.png")
    with pytest.raises(FoldBackError, match="limit is 4096 a side"):
        read_depth_cloud(tmp_path / "depth.png", None, 0.0)
