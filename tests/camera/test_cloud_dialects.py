"""Cloud files as PCL, MeshLab, CloudCompare and editors leave them, written here byte by byte."""

import lzf
import numpy as np
import pytest
from hypothesis import given

from foldback_camera.cloud_files import read_cloud
from foldback_core.errors import FoldBackError
from support.spoiling import QUICK, result_or_one_line, spoilt

POINTS = np.array([[0.5, -0.25, 0.125], [0.75, 0, -0.5], [1, 0.25, 0]])
COLORS = np.array([[200, 30, 10], [0, 255, 7], [120, 121, 122]])
PACKED = COLORS @ [65536, 256, 1]
XYZ = [(axis, "f4", POINTS[:, index]) for index, axis in enumerate("xyz")]
RGB = ("rgb", "f4", PACKED.astype("u4").view("f4"))
PADDED = [*XYZ, ("_", "u1", np.zeros((3, 4))), RGB, ("_", "u1", np.zeros((3, 12)))]
PLY_TYPES = {"f4": "float", "f8": "double", "u1": "uchar", "u2": "ushort", "i4": "int"}
RED_GREEN_BLUE = ("red", "green", "blue")


def channels(kind="u1", scale=1, names=RED_GREEN_BLUE):
    return [(name, kind, COLORS[:, index] * scale) for index, name in enumerate(names)]


def body(fields, encoding):
    order = ">" if "big" in encoding else "<"
    arrays = [values.astype(order + kind).reshape(3, -1) for _, kind, values in fields]
    if encoding == "ascii":
        rows = (" ".join(str(v) for array in arrays for v in array[row]) for row in range(3))
        return "".join(f"{row}\n" for row in rows).encode()
    if encoding == "binary_compressed":
        packed = lzf.compress(raw := b"".join(array.tobytes() for array in arrays), 1000)
        return np.array([len(packed), len(raw)], "<u4").tobytes() + packed
    return np.hstack([array.view("u1") for array in arrays]).tobytes()


def pcd(fields, encoding="binary", stored=None):
    lines = {
        "FIELDS": [name for name, _, _ in fields],
        "SIZE": [kind[1] for _, kind, _ in fields],
        "TYPE": [kind[0].upper() for _, kind, _ in fields],
        "COUNT": [str(values.size // 3) for _, _, values in fields],
    }
    header = "".join(f"{key} {' '.join(words)}\n" for key, words in lines.items())
    header += f"WIDTH 3\nHEIGHT 1\nPOINTS 3\nDATA {encoding}\n"
    return ".pcd", header.encode() + body(stored or fields, encoding)


def ply(fields, encoding="ascii", before=("", b"")):
    header, stored = f"ply\nformat {encoding} 1.0\n{before[0]}element vertex 3\n", []
    for name, kind, values in fields:
        header += f"property {'list uchar ' * (values.ndim - 1)}{PLY_TYPES[kind]} {name}\n"
        stored += [("", "u1", np.full(3, values.shape[-1]))] * (values.ndim - 1)
        stored.append((name, kind, values))
    header += "element face 0\nproperty list uchar int vertex_indices\nend_header\n"
    return ".ply", header.encode() + before[1] + body(stored, encoding)


def edited(file, old, new):
    assert old in file[1]
    return file[0], file[1].replace(old, new)


CAMERA = "element camera 1\nproperty float focal\n"
LISTED = [*XYZ, ("histogram", "f4", np.ones((3, 5))), *channels()]
FILES = {
    **{f"padded {how}": pcd(PADDED, how) for how in ("ascii", "binary", "binary_compressed")},
    "padding unstored, text": pcd(PADDED, "ascii", [*XYZ, RGB]),
    "padding unstored, compressed": pcd(PADDED, "binary_compressed", [*XYZ, RGB]),
    "opaque rgba": pcd([*XYZ, ("rgba", "u4", PACKED + 0xFF000000)]),
    "signed rgb as text": pcd([*XYZ, ("rgb", "i4", PACKED - 2**24)], "ascii"),
    "channels, reordered": pcd([*channels(names="rgb"), *XYZ[::-1]]),
    "no POINTS": edited(pcd([*XYZ, RGB]), b"POINTS 3\n", b""),
    "no COUNT": edited(pcd([*XYZ, RGB]), b"COUNT 1 1 1 1\n", b""),
    "tabs": edited(pcd([*XYZ, RGB], "ascii"), b" ", b" \t"),
    "marked pcd": edited(pcd([*XYZ, RGB]), b"FIELDS", b"\xef\xbb\xbfFIELDS"),
    "marked ply": edited(ply(XYZ + channels()), b"ply\n", b"\xef\xbb\xbfply\n"),
    "windows comment": edited(ply(XYZ + channels()), b"1.0\nel", b"1.0\ncomment H\xf6he\nel"),
    "diffuse": ply(XYZ + channels(names=[f"diffuse_{name}" for name in RED_GREEN_BLUE])),
    "capitals": ply(XYZ + channels(names=("Red", "Green", "Blue"))),
    "16 bits": ply(XYZ + channels("u2", 257)),
    "bytes in 16 bits": ply(XYZ + channels("u2"), "binary_little_endian"),
    "floats, big-endian": ply(XYZ + channels("f8", 1 / 255), "binary_big_endian"),
    "a list, text": ply(LISTED),
    "a list, binary": ply(LISTED, "binary_little_endian"),
    "camera first, text": ply(XYZ + channels(), before=(CAMERA, b"525\n")),
    "camera first, binary": ply(XYZ + channels(), "binary_big_endian", (CAMERA, bytes(4))),
}


def read(tmp_path, file):
    (path := tmp_path / f"cloud{file[0]}").write_bytes(file[1])
    return read_cloud(path)


@pytest.mark.parametrize("name", FILES)
def test_every_dialect_gives_the_same_cloud(tmp_path, name):
    cloud = read(tmp_path, FILES[name])
    np.testing.assert_array_equal(cloud.points, POINTS)
    np.testing.assert_array_equal(cloud.colors, COLORS)


@pytest.mark.parametrize("word", [b"inf", b"-inf", b"NaN", b"-nan(ind)", b"3.40282e+38"])
def test_an_invalid_point_costs_only_itself(tmp_path, word):
    cloud = read(tmp_path, edited(ply(XYZ + channels()), b"0.75", word))
    np.testing.assert_array_equal(cloud.points, POINTS * [[1], [np.nan], [1]])


def test_colours_that_are_absent_or_were_lost_in_print_are_none(tmp_path):
    lost = ("rgb", "f4", (PACKED + 0xFF000000).astype("u4").view("f4"))
    for file in (ply(XYZ), pcd([*XYZ, lost], "ascii")):
        assert read(tmp_path, file).colors is None


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (pcd(XYZ[:2]), "its points have no z"),
        (edited(pcd(XYZ), b"SIZE 4 4 4", b"SIZE 4 4"), "a SIZE for 2 of their 3 columns"),
        (edited(pcd(XYZ), b"COUNT 1", b"COUNT 999999999999"), "holds 0 of its 3 points"),
        (edited(pcd(XYZ, "binary_compressed"), b"POINTS 3", b"POINTS 4"), "header needs 48"),
        (edited(ply(XYZ), b"float x", b"real x"), "the line 'property real x'"),
    ],
    ids=range(5),
)
def test_a_header_that_contradicts_its_file_is_named(tmp_path, file, cause):
    with pytest.raises(FoldBackError, match=cause):
        read(tmp_path, file)


@pytest.mark.parametrize("suffix", [".pcd", ".ply"])
def test_any_file_gives_a_cloud_or_one_line(tmp_path, suffix):
    @QUICK
    @given(spoilt(*(data for kind, data in FILES.values() if kind == suffix)))
    def check(data):
        if cloud := result_or_one_line(read_cloud, tmp_path / f"cloud{suffix}", data):
            assert cloud.points.shape[1:] == (3,)
            assert not np.isinf(cloud.points).any()
            assert cloud.colors is None or cloud.colors.shape == cloud.points.shape

    check()
