"""The base of every group of settings, and the groups that cross between nodes."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from foldback_core.errors import bad_input
from foldback_core.setting_errors import explain

TopicName = Annotated[str, Field(pattern=r"^(~?/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$")]


class Settings(BaseModel):
    """Frozen, validated values. A default lives here once, and feeds CLI and ROS parameters."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Mapping[str, Any], source: str = "settings") -> Self:
        """Build from a user's values, refusing a bad one by name."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise bad_input(f"{source}: {explain(error, cls)}") from None


class Box(Settings):
    """An axis-aligned box in `base`."""

    low: tuple[float, float, float] = Field(description="Least x, y and z, m")
    high: tuple[float, float, float] = Field(description="Greatest x, y and z, m")

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if any(low >= high for low, high in zip(self.low, self.high, strict=True)):
            raise ValueError(f"low {self.low} must be below high {self.high} on every axis")
        return self


class IngestSettings(Settings):
    """How a raw cloud becomes an observation. These travel with the model."""

    crop: Box = Box(low=(0.18, -0.70, -0.30), high=(1.18, 0.70, 0.35))
    points: int = Field(4096, ge=64, le=65536, description="Points in the sampled cloud")
    garment_share: float = Field(
        0.75, gt=0, le=1, description="Share of the sampled points that the garment may take"
    )
    robot_margin: float = Field(
        0.014, ge=0, le=0.1, description="Points this near the arms are the robot's, m"
    )
    color_contrast: float = Field(
        0.10, gt=0, le=1, description="A recorded mark may change colour by half of this, 0..1"
    )
    height_contrast: float = Field(
        0.010, gt=0, le=0.1, description="A recorded mark may rise by twice this, m"
    )
    close_up: int = Field(
        0, ge=0, le=1024, description="Pixels across an image of the garment; 0 for none"
    )
    image: bool = Field(False, description="Give every observation the camera's colour image")
    garment_colors: tuple[Annotated[int, Field(ge=0, le=0xFFF)], ...] = Field(
        (),
        exclude_if=lambda colors: not colors,
        description="Those of earlier observations, as 0xRGB. The fold loop sets them",
    )


class KeyActionSettings(Settings):
    """The windows around Picks and Places."""

    before: int = Field(4, ge=1, le=20, description="Steps of a window before its key action")
    after: int = Field(3, ge=1, le=20, description="Steps of a window after its key action")
    lift_height: float = Field(
        0.07, gt=0, le=0.3, description="A lift ends this far above its pick, m"
    )


PolicyKind: TypeAlias = Literal["masked", "joint", "dp3", "skil"]
"""Ours, the paper's backbone, and two diffusion policies."""


class Method(Settings):
    """How a fold is planned and recovered. The defaults are `foldback`."""

    name: str = Field("foldback", description="The method that these settings started from")
    policy: Literal[PolicyKind, "scripted"] = Field(
        "masked", description="The kind of trained model that plans, or `scripted` geometry"
    )
    windows: KeyActionSettings = KeyActionSettings()
    schedule: Literal["key-aligned", "periodic", "uniform", "chunks"] = Field(
        "key-aligned",
        description="Refine around each window, every `period` steps, or as often but evenly; "
        "or `chunks`: every `period` steps of a plan that grows as it goes",
    )
    period: int = Field(12, ge=1, le=1000, description="Steps between periodic refinements")
    iterations: int = Field(2, ge=1, le=16, description="Sampling iterations")
    temperature: float = Field(1.0, gt=0, le=10, description="Sampling temperature")
    rho_base: float = Field(0.30, ge=0, le=1, description="Share of tokens a refinement remasks")
    recovery: bool = Field(True, description="Judge grasps, roll back and repair")
    rollback: bool = Field(True, description="Reverse a failed grasp's motion before repairing")
    remasking: Literal["distance-guided", "future", "window", "confidence", "after-window"] = Field(
        "distance-guided", description="Which tokens a repair generates again"
    )
    splice: bool = Field(True, description="A hand that kept its grip replays its stored motion")
    rho_near: float = Field(0.80, ge=0, le=1, description="Share remasked next to a failure")
    alpha: float = Field(0.50, ge=0, le=1, description="Decay of that share per key action")
    candidates: int = Field(8, ge=1, le=256, description="Candidates in a batch")
    batches: int = Field(3, ge=1, le=20, description="Batches drawn before giving up")
    exclusion_radius: float = Field(
        0.025, ge=0, le=0.3, description="No retry this near a failed pick, m"
    )
    retries: int = Field(8, ge=0, le=20, description="Retries allowed in a stage")
    looks: int = Field(
        3,
        ge=1,
        le=20,
        description="Views tried before a grasp is unjudgeable, or a garment refused",
    )
    ranked: bool = Field(
        True,
        description="Draw the picks first, rank plans and retries by named costs, and repair a "
        "whole stage. Otherwise sample, refine and repair as the paper does",
    )
    sight_hands: bool = Field(
        True,
        description="Allow for how far the camera sees each hand from its model",
    )
    pin_cloth: bool = Field(
        True, description="Hands roll back only as far as the table, and open only there"
    )
    watch_carry: bool = Field(
        True, description="Judge the grasp during the carry too, and try again after a drop"
    )
    drop_below: float = Field(
        0.04, gt=0, le=1, description="In a carry, only a lower probability of holding is a drop"
    )
    resumable: bool = Field(
        True, description="Release and park when retries run out, and let a later goal resume"
    )
    manoeuvres: int = Field(
        20, ge=0, le=100, description="The most drags, turns and flattening moves for one garment"
    )
    flatten: bool = Field(True, description="Flatten a garment that is crumpled or folded")
    inspect: bool = Field(
        True, description="Judge each stage, and end with UNTIDY if the fold is not neat"
    )
    restarts: int = Field(
        2, ge=0, le=5, description="How often a spoiled fold is flattened and begun again"
    )

    @property
    def chunked(self) -> bool:
        """Whether the policy plans only a few steps ahead."""
        return self.policy in ("dp3", "skil")

    @model_validator(mode="after")
    def _suits_the_policy(self) -> Self:
        if self.chunked and self.schedule != "chunks":
            raise ValueError(f"the policy {self.policy} needs the schedule chunks")
        if self.policy == "joint" and self.ranked:
            raise ValueError("ranked needs a stream of tokens for each arm")
        return self

    @model_validator(mode="after")
    def _recovery_needs_windows(self) -> Self:
        if self.recovery and self.schedule not in ("key-aligned", "chunks"):
            raise ValueError("recovery needs the key-aligned schedule, or chunks")
        if self.recovery and self.watch_carry and not self.ranked:
            raise ValueError("watch_carry needs ranked: turn it off too")
        if self.recovery and (self.watch_carry or self.pin_cloth) and not self.rollback:
            raise ValueError("watch_carry and pin_cloth need rollback: turn them off too")
        return self


ADDITIONS = (
    "ranked",
    "sight_hands",
    "pin_cloth",
    "watch_carry",
    "resumable",
    "exclusion_radius",
    "retries",
    "flatten",
    "inspect",
    "restarts",
)
"""The settings in which `foldback` differs from the paper."""
_PAPER: dict[str, Any] = dict.fromkeys(ADDITIONS, False)
_PAPER |= {"exclusion_radius": 0.04, "retries": 3, "restarts": 0}
_UNSTRUCTURED = _PAPER | {"candidates": 1, "exclusion_radius": 0.0, "splice": False}
_SCRIPTED = {name: _PAPER[name] for name in ("resumable", "flatten", "inspect", "restarts")}
_SCRIPTED["policy"] = "scripted"
_CHUNKS = _PAPER | {"schedule": "chunks", "recovery": False}

METHODS: dict[str, dict[str, Any]] = {
    "foldback": {},
    "foldback-paper": _PAPER,
    "no-recovery": _PAPER | {"recovery": False},
    "no-structured-repair": _UNSTRUCTURED | {"remasking": "confidence"},
    "fixed-window": _UNSTRUCTURED | {"remasking": "after-window"},
    "no-rollback": _PAPER | {"rollback": False},
    "mgp-long": _PAPER | {"recovery": False, "schedule": "periodic"},
    "paper-backbone": _PAPER | {"policy": "joint"},
    "dp3": _CHUNKS | {"policy": "dp3"},
    "dp3-rollback": _CHUNKS | {"policy": "dp3", "recovery": True, "pin_cloth": True},
    "chunks": _CHUNKS | {"recovery": True, "pin_cloth": True},
    "scripted": _SCRIPTED,
    "skil": _CHUNKS | {"policy": "skil"},
}


def method_named(name: str, overrides: Mapping[str, Any] | None = None) -> Method:
    """One of `METHODS`, with any of its settings overridden."""
    if name not in METHODS:
        raise bad_input(f"unknown method {name!r}; choose from {', '.join(METHODS)}")
    return Method.parse({**METHODS[name], "name": name, **(overrides or {})}, "method")


def _sides(value: Any) -> Any:
    if isinstance(value, str) and len(value := re.split("[xX\u00d7]", value)) != 2:
        raise ValueError("it must be WxL in metres, such as 0.35x0.55")
    return value


_Side = Annotated[float, Field(ge=0.05, le=2)]


class FoldChoice(Settings):
    """How a garment is to be folded."""

    fold: str = Field(
        "",
        max_length=4096,
        description="A recipe's name or file. Without one, the fold that the model was taught, "
        "or else quarters",
    )
    fit: Annotated[tuple[_Side, _Side] | None, BeforeValidator(_sides)] = Field(
        None, description="The sides of a rectangle that the finished fold must fit, m"
    )


class Task(FoldChoice):
    """One fold. The same task and observations give the same plans."""

    garment: str = Field("towel", max_length=100, description="Its category, or auto")
    method: Method = Method()
    seed: int = Field(0, ge=0, lt=2**63, description="Seeds the policy's sampling")
    dry_run: bool = Field(False, description="Plan and check, but do not move")
    put_aside: bool = Field(False, description="Drag the folded garment to the cell's `aside`")
