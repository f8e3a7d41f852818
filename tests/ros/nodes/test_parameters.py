"""Settings classes as ROS parameters."""

import pytest
from rclpy.parameter import Parameter

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import IngestSettings, Method
from foldback_executor.settings import DriverSettings
from foldback_ros.nodes.node import FoldBackNode
from foldback_ros.nodes.parameters import Adjustable, refuse_undeclared
from foldback_sim.scene import Scene


@pytest.fixture
def make(probe):
    def node(given):
        overrides = [Parameter(name, value=value) for name, value in given.items()]
        made.append(FoldBackNode("tried", context=probe.context, parameter_overrides=overrides))
        return made[-1]

    made = []
    yield node
    for each in made:
        each.destroy_node()


def test_parameters_are_described_bounded_and_read_only(make):
    node = make({})
    assert node.settings(Method, "method") == Method()
    alpha = node.describe_parameter("method.alpha")
    assert alpha.description == Method.model_fields["alpha"].description
    assert (alpha.floating_point_range[0].from_value, alpha.floating_point_range[0].to_value) == (
        0,
        1,
    )
    assert node.describe_parameter("method.windows.before").integer_range[0].to_value == 20
    assert "periodic" in node.describe_parameter("method.schedule").additional_constraints
    assert not node.set_parameters([Parameter("method.alpha", value=0.1)])[0].successful


def test_given_values_arrive_and_a_whole_number_does_for_a_float(make):
    node = make({"method.alpha": 1, "method.windows.before": 6, "crop.low": [0.3, -0.4, -0.2]})
    method, ingest = node.settings(Method, "method"), node.settings(IngestSettings)
    assert method.model_dump(exclude_unset=True) == {"alpha": 1.0, "windows": {"before": 6}}
    assert (ingest.crop.low, ingest.crop.high) == ((0.3, -0.4, -0.2), IngestSettings().crop.high)
    assert node.get_parameter("method.alpha").type_ == Parameter.Type.DOUBLE
    refuse_undeclared(node)


def test_optional_settings_may_be_given_or_left_out(make):
    scene = make({"size": [0.3, 0.5]}).settings(Scene)
    assert (scene.size, scene.rotate) == ((0.3, 0.5), None)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("alpha", 1.5),
        ("alpha", "high"),
        ("alpha", True),
        ("alpha", float("nan")),
        ("retries", 1.5),
        ("schedule", "often"),
        ("windows.before", 0),
        ("alhpa", 0.5),
        ("windows.befor", 2),
    ],
)
def test_a_bad_parameter_is_refused_by_name(make, name, value):
    node = make({name: value})
    with pytest.raises(FoldBackError, match=name) as refusal:
        node.settings(Method)
        refuse_undeclared(node)
    assert refusal.value.code == ErrorCode.BAD_INPUT


def test_without_a_cell_file_there_is_no_cell(make):
    with pytest.raises(FoldBackError, match="foldback calibrate") as refusal:
        _ = make({}).cell
    assert refusal.value.code == ErrorCode.NOT_CALIBRATED


def test_an_adjustable_parameter_takes_only_what_start_up_would(make):
    node = make({"force_limit": 30.0})
    settings = Adjustable(node, DriverSettings, ["speed_scale"])

    def accepted(name, value):
        return node.set_parameters([Parameter(name, value=value)])[0].successful

    assert accepted("speed_scale", 1)
    assert not [v for v in (1.5, 0, 7, True, "fast", float("nan")) if accepted("speed_scale", v)]
    assert not accepted("force_limit", 90.0)
    assert settings.current() == DriverSettings(speed_scale=1.0, force_limit=30.0)
