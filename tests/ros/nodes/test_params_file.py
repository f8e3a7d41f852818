"""A user's parameter file."""

import pytest

from foldback_core.errors import FoldBackError
from foldback_ros.bringup.graph import cell_nodes, simulated_nodes
from foldback_ros.nodes.params_file import with_params_file

TEXT = """\
/**:
  ros__parameters: {cell_file: lab.yaml}
executor:
  ros__parameters: {speed_scale: 0.5, simulated: false}
/foldback/fold_server:
  ros__parameters:
    method: {retries: 1}
foldback:
  camera:
    ros__parameters: {source: zed}
"""


def read(tmp_path, data, nodes=None):
    (tmp_path / "lab.yaml").write_bytes(data)
    nodes = with_params_file(nodes or cell_nodes(""), tmp_path / "lab.yaml", "foldback")
    return {node.name: node.parameters for node in nodes}


def test_each_way_of_naming_a_node_works(tmp_path):
    found = read(tmp_path, TEXT.encode())
    assert found["policy"] == {"cell_file": "lab.yaml"}
    assert found["executor"]["speed_scale"] == 0.5
    assert found["fold_server"]["method.retries"] == 1
    assert found["camera"]["source"] == "zed"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_loads_the_same(tmp_path, encoding):
    assert read(tmp_path, TEXT.replace("\n", "\r\n").encode(encoding)) == read(
        tmp_path, TEXT.encode()
    )


def test_a_labs_file_neither_unguards_a_simulation_nor_has_its_calibration_overwritten(tmp_path):
    found = read(tmp_path, TEXT.encode(), simulated_nodes({}, tmp_path))
    assert found["executor"]["simulated"] is True
    assert found["simulator"]["cell_file"] == str(tmp_path / "cell.yaml")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("exectuor: {ros__parameters: {speed_scale: 0.1}}", "exectuor is none of"),
        ("executor: {ros_parameters: {speed_scale: 0.1}}", "executor.ros_parameters.speed_scale"),
        ("executor: {ros__parameters: {speed_scale: }}", "no value for speed_scale"),
        ("executor: {", "not YAML"),
        ("- 1", "holds no parameters"),
        ("a: &a {b: *a}", "more than 10,000"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, named):
    with pytest.raises(FoldBackError, match=named):
        read(tmp_path, text.encode())
