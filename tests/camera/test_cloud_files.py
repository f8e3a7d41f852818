import numpy as np
import open3d as o3d
import pytest

from foldback_camera.cloud_files import MAX_BYTES, read_cloud
from foldback_core.errors import ErrorCode, FoldBackError

POINTS = np.random.default_rng(0).uniform(-1, 1, (100, 3))
COLORS = np.random.default_rng(1).integers(0, 256, (100, 3))
KINDS = pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.pcd", {}),
        ("a.pcd", {"write_ascii": True}),
        ("a.pcd", {"compressed": True}),
        ("a.ply", {}),
        ("é b.PLY", {"write_ascii": True}),
    ],
)


def write(path, points=POINTS, **options):
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))
    cloud.colors = o3d.utility.Vector3dVector(COLORS / 255)
    assert o3d.io.write_point_cloud(str(path), cloud, **options)
    return path


def refusal(path):
    with pytest.raises(FoldBackError) as raised:
        read_cloud(path)
    assert raised.value.code == ErrorCode.BAD_INPUT
    return raised.value.message


@KINDS
def test_points_and_colours_are_read(tmp_path, name, options):
    cloud = read_cloud(write(tmp_path / name, **options), "optical")
    np.testing.assert_allclose(cloud.points, POINTS, atol=1e-5)
    np.testing.assert_array_equal(cloud.colors, COLORS)
    assert cloud.frame == "optical"


@KINDS
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.98])
def test_a_truncated_file_is_refused_and_nothing_is_printed(tmp_path, capfd, name, options, kept):
    path = write(tmp_path / name, **options)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    assert "is damaged" in refusal(path)
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("name", ["a.pcd", "a.ply"])
def test_text_with_windows_line_ends_reads_the_same(tmp_path, name):
    path = write(tmp_path / name, write_ascii=True)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    np.testing.assert_allclose(read_cloud(path).points, POINTS, atol=1e-5)


def test_decimal_commas_are_not_read_as_zeros(tmp_path):
    path = write(tmp_path / "a.pcd", write_ascii=True)
    header, body = path.read_text().split("DATA")
    path.write_text(f"{header}DATA{body.replace('.', ',')}")
    assert "could not convert" in refusal(path)


def test_binary_doubles_are_not_read_as_zeros(tmp_path):
    header = "FIELDS x y z\nSIZE 8 8 8\nTYPE F F F\nWIDTH 100\nHEIGHT 1\nPOINTS 100\nDATA binary\n"
    (path := tmp_path / "a.pcd").write_bytes(header.encode() + POINTS.tobytes())
    np.testing.assert_array_equal(read_cloud(path).points, POINTS)


def test_text_that_lacks_a_column_is_refused(tmp_path):
    path = write(tmp_path / "a.pcd", write_ascii=True)
    path.write_text(path.read_text().replace("FIELDS x", "FIELDS intensity x"))
    assert "4 of their 5 columns" in refusal(path)


def test_millimetres_are_refused(tmp_path):
    assert "not in metres" in refusal(write(tmp_path / "a.ply", 1000 * POINTS))


@pytest.mark.parametrize(("scale", "unit"), [(1000, "in millimetres"), (100, "in centimetres")])
def test_the_unit_is_named_though_most_points_are_zeros(tmp_path, scale, unit):
    points = scale * POINTS * (np.arange(len(POINTS)) < 20)[:, None]
    assert unit in refusal(write(tmp_path / "a.ply", points))


@pytest.mark.parametrize("signs", [(1, 1, 1), (1, -1, -1)])
def test_a_file_with_z_backward_as_the_realsense_viewer_saves_it_is_turned(tmp_path, signs):
    optical = POINTS + np.array([0, 0, 2])
    path = write(tmp_path / "a.ply", optical * signs)
    np.testing.assert_allclose(read_cloud(path, "optical").points, optical)
    np.testing.assert_allclose(read_cloud(path, "base").points, optical * signs)


def test_a_cloud_of_invalid_points_is_refused(tmp_path):
    assert "none of the 100 points" in refusal(write(tmp_path / "a.pcd", np.nan * POINTS))


def test_missing_empty_foreign_and_oversize_files_are_refused(tmp_path):
    path = tmp_path / "a.pcd"
    assert "No such file" in refusal(path)
    path.touch()
    assert "is empty" in refusal(path)
    assert ".pcd or .ply" in refusal(path.with_suffix(".png"))
    path.write_bytes(write(path).read_bytes().replace(b"POINTS 100", b"POINTS 4000000000"))
    assert "4,000,000,000 points" in refusal(path)
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    assert "the limit is" in refusal(path)
