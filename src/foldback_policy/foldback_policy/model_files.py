"""Finding and loading the policy for a garment."""

from pathlib import Path
from typing import Any

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import PolicyKind
from foldback_learn.model_files import load_weights, reading_model
from foldback_policy.baselines.diffusion import Dp3, Skil
from foldback_policy.baselines.joint import JointPolicy
from foldback_policy.network.landmarks.model import LandmarkPolicy
from foldback_policy.network.model import Policy, PolicyInfo
from foldback_policy.network.step.model import StepPolicy

SHIPPED = Path(__file__).with_name("models")
KINDS: dict[PolicyKind, type[Policy | JointPolicy | Dp3 | Skil]] = {
    "masked": Policy,
    "joint": JointPolicy,
    "dp3": Dp3,
    "skil": Skil,
}
_BY_FORMAT = {1: StepPolicy, 3: LandmarkPolicy}


def shipped_garments(kind: PolicyKind = "masked") -> tuple[str, ...]:
    if kind == "masked":
        return tuple(sorted(PolicyInfo.read(SHIPPED).garments))
    return tuple(sorted(path.parent.name for path in SHIPPED.glob(f"*/{KINDS[kind].INFO.FILE}")))


def shipped_folder(garment: str, kind: PolicyKind = "masked") -> Path:
    """One policy of ours serves every category. A baseline has one for each."""
    if garment not in shipped_garments(kind):
        which = "policy" if kind == "masked" else f"{kind} policy"
        raise FoldBackError(
            ErrorCode.UNKNOWN_GARMENT,
            f"no shipped {which} for the garment {garment[:100]!r}; there are policies for "
            f"{', '.join(shipped_garments(kind))}",
        )
    return SHIPPED if kind == "masked" else SHIPPED / garment


def read_policy(folder: Path, kind: PolicyKind = "masked") -> Any:
    """An instance of the kind's class in `KINDS`, or of the one that an earlier format holds."""
    with reading_model(folder):
        make: Any = KINDS[kind]
        if kind == "masked":
            make = _BY_FORMAT.get(PolicyInfo.stored_version(folder), make)
        info = make.INFO.read(folder)
        load_weights(folder, info, policy := make(info))
    return policy


def load_policy(garment: str, folder: Path | None = None, kind: PolicyKind = "masked") -> Any:
    """The policy in `folder`, which must be for this garment, or else the shipped one."""
    policy = read_policy(folder or shipped_folder(garment, kind), kind)
    require_garment(policy, garment, folder)
    return policy


def require_garment(policy: Any, garment: str, folder: Path | None) -> None:
    """Raises `UNKNOWN_GARMENT` unless the policy, which came from `folder`, folds this garment."""
    if garment not in policy.info.garments:
        known = ", ".join(map(repr, policy.info.garments))
        raise FoldBackError(
            ErrorCode.UNKNOWN_GARMENT,
            f"the model {folder} is for the garment {known}, not {garment[:100]!r}",
        )
