"""Finding and loading the policy for a garment."""

from pathlib import Path
from typing import Any

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_core.settings import PolicyKind
from foldback_learn.model_files import load_weights, reading_model
from foldback_policy.baselines.diffusion import Dp3, Skil
from foldback_policy.baselines.joint import JointPolicy
from foldback_policy.network.model import Policy

SHIPPED = Path(__file__).with_name("models")
KINDS: dict[PolicyKind, type[Policy | JointPolicy | Dp3 | Skil]] = {
    "masked": Policy,
    "joint": JointPolicy,
    "dp3": Dp3,
    "skil": Skil,
}


def shipped_garments(kind: PolicyKind = "masked") -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in SHIPPED.glob(f"*/{KINDS[kind].INFO.FILE}")))


def read_policy(folder: Path, kind: PolicyKind = "masked") -> Any:
    """An instance of the kind's class in `KINDS`."""
    with reading_model(folder):
        info: Any = KINDS[kind].INFO.read(folder)
        policy = KINDS[kind](info)
        load_weights(folder, info, policy)
    return policy


def load_policy(garment: str, folder: Path | None = None, kind: PolicyKind = "masked") -> Any:
    """The policy in `folder`, which must be for this garment, or else the shipped one."""
    if folder is None:
        if garment not in shipped_garments(kind):
            which = "policy" if kind == "masked" else f"{kind} policy"
            raise FoldBackError(
                ErrorCode.UNKNOWN_GARMENT,
                f"no shipped {which} for the garment {garment[:100]!r}; there are policies for "
                f"{', '.join(shipped_garments(kind))}",
            )
        folder = SHIPPED / garment
    policy = read_policy(folder, kind)
    if policy.info.garment != garment:
        raise FoldBackError(
            ErrorCode.UNKNOWN_GARMENT,
            f"the model {folder} is for the garment {policy.info.garment!r}, not {garment!r}",
        )
    return policy
