"""Finding and loading the policy for a garment."""

from pathlib import Path

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_learn.model_files import load_weights, reading_model
from foldback_policy.model import Policy, PolicyInfo

SHIPPED = Path(__file__).with_name("models")


def shipped_garments() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in SHIPPED.glob(f"*/{PolicyInfo.FILE}")))


def read_policy(folder: Path) -> Policy:
    with reading_model(folder):
        policy = Policy(PolicyInfo.read(folder))
        load_weights(folder, policy.info, policy)
    return policy


def load_policy(garment: str, folder: Path | None = None) -> Policy:
    """The policy in `folder`, which must be for this garment, or else the shipped one."""
    if folder is None:
        if garment not in shipped_garments():
            raise FoldBackError(
                ErrorCode.UNKNOWN_GARMENT,
                f"no shipped policy for the garment {garment[:100]!r}; there are policies for "
                f"{', '.join(shipped_garments())}",
            )
        folder = SHIPPED / garment
    policy = read_policy(folder)
    if policy.info.garment != garment:
        raise FoldBackError(
            ErrorCode.UNKNOWN_GARMENT,
            f"the model {folder} folds a {policy.info.garment}, not a {garment!r}",
        )
    return policy
