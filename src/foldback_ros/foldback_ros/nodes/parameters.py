"""ROS parameters made from `Settings` classes, which hold each default, description and bound."""

import sys
from array import array
from collections.abc import Collection
from typing import Any, Generic, Literal, TypeVar, get_args, get_origin

from pydantic.fields import FieldInfo
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from foldback_core.errors import FoldBackError, bad_input
from foldback_core.settings import Settings

S = TypeVar("S", bound=Settings)


def declare(node: Node, cls: type[S], prefix: str = "") -> S:
    """Declare a read-only parameter for each field, and return the validated values.

    Nested groups become dotted names, as does a `prefix`.
    """
    prefix = prefix and f"{prefix}."
    source = f"{node.get_name()} parameters {prefix}".rstrip(". ")
    settings = cls.parse(_given(node, cls, prefix), source)
    _declare(node, settings, prefix)
    return settings


class Adjustable(Generic[S]):
    """Settings declared as parameters, of which `names` can be set while the node runs."""

    def __init__(self, node: Node, cls: type[S], names: Collection[str]) -> None:
        self._node, self._names = node, names
        self._initial = cls.parse(_given(node, cls, ""), f"{node.get_name()} parameters")
        _declare(node, self._initial, "", names)
        node.add_on_set_parameters_callback(self._validate)

    def current(self) -> S:
        return self._with(self._node.get_parameters(list(self._names)))

    def _with(self, changes: list[Parameter]) -> S:
        values = {change.name: change.value for change in changes if change.name in self._names}
        _refuse_switches_for_numbers(type(self._initial), values, "cannot set ")
        return self._initial.parse(self._initial.model_dump() | values, "cannot set")

    def _validate(self, changes: list[Parameter]) -> SetParametersResult:
        try:
            self._with(changes)
        except FoldBackError as error:
            return SetParametersResult(successful=False, reason=error.message)
        return SetParametersResult(successful=True)


def refuse_undeclared(node: Node) -> None:
    """Refuse a parameter that was given but that nothing declared: most likely a typing error."""
    declared = node.list_parameters([], 0).names
    if unknown := sorted(set(_overrides(node)) - set(declared)):
        raise bad_input(
            f"{node.get_name()} has no parameter {', '.join(unknown)}; "
            f"it has {', '.join(sorted(declared))}"
        )


def _overrides(node: Node) -> dict[str, Any]:
    # rclpy has no public way to list the values that a node was started with.
    return {name: parameter.value for name, parameter in node._parameter_overrides.items()}


def _given(node: Node, cls: type[Settings], prefix: str) -> dict[str, Any]:
    overrides = _overrides(node)
    given: dict[str, Any] = {}
    for name, field in cls.model_fields.items():
        value = overrides.get(prefix + name)
        if value is not None:
            given[name] = list(value) if isinstance(value, array) else value
        elif isinstance(field.default, Settings) and (
            group := _given(node, type(field.default), f"{prefix}{name}.")
        ):
            given[name] = field.default.model_dump(exclude_unset=True) | group
    _refuse_switches_for_numbers(cls, given, f"{node.get_name()} parameters: {prefix}")
    return given


def _refuse_switches_for_numbers(cls: type[Settings], values: dict[str, Any], where: str) -> None:
    """pydantic would read `true` as 1."""
    for name, value in values.items():
        if isinstance(value, bool) and cls.model_fields[name].annotation in (int, float):
            raise bad_input(f"{where}{name}: should be a number")


def _declare(node: Node, settings: Settings, prefix: str, adjustable: Collection[str] = ()) -> None:
    plain = settings.model_dump(mode="json")
    for name, field in type(settings).model_fields.items():
        if isinstance(group := getattr(settings, name), Settings):
            _declare(node, group, f"{prefix}{name}.")
        elif name in plain:
            descriptor = _describe(field, plain[name])
            if name in adjustable:  # Of any type, since a user types 1 for 1.0.
                descriptor.read_only, descriptor.dynamic_typing = False, True
            node.declare_parameter(prefix + name, plain[name], descriptor, ignore_override=True)


def _describe(field: FieldInfo, value: Any) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=field.description or "", read_only=True, dynamic_typing=value is None
    )
    low, high = _bound(field, "ge", "gt"), _bound(field, "le", "lt")
    if get_origin(field.annotation) is Literal:
        descriptor.additional_constraints = f"One of {get_args(field.annotation)}"
    elif low is not None and isinstance(value, float):
        top = sys.float_info.max if high is None else float(high)
        descriptor.floating_point_range = [FloatingPointRange(from_value=float(low), to_value=top)]
    elif low is not None and isinstance(value, int):
        most = sys.maxsize if high is None else min(int(high), sys.maxsize)
        descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=most)]
    return descriptor


def _bound(field: FieldInfo, *kinds: str) -> float | None:
    bounds = (getattr(rule, kind, None) for rule in field.metadata for kind in kinds)
    return next((bound for bound in bounds if bound is not None), None)
