"""Telling a source's format from its files."""

from collections.abc import Iterator
from pathlib import Path

from foldback_core.errors import bad_input
from foldback_tools.data.exchange.bags.files import is_storage
from foldback_tools.data.exchange.flatnfold import is_demonstration
from foldback_tools.data.exchange.source import check_count

_DEPTH = 3
_MAX_ENTRIES = 200_000
_MACOS_LITTER = "__MACOSX"
"""The folder of `._` files in a zip archive from a Mac."""


def _format_of(path: Path) -> str | None:
    if not path.is_dir():
        return "bags" if is_storage(path) else None
    if (path / "meta/info.json").exists():
        return "lerobot"
    if path.suffix == ".zarr" or (path / ".zgroup").exists() or (path / "zarr.json").exists():
        return "dp3"
    if is_demonstration(path):
        return "flatnfold"
    return "bags" if (path / "metadata.yaml").exists() and _holds_storage(path) else None


def _holds_storage(folder: Path) -> bool:
    """Of ROS 2. A folder of ROS 1 bags is no recording, whatever lies beside them."""
    return any(is_storage(path) and ".bag" not in path.suffixes for path in folder.iterdir())


def _walk(path: Path, depth: int) -> Iterator[tuple[str | None, Path]]:
    yield (found := _format_of(path)), path
    if found is None and depth and path.is_dir():
        for child in sorted(path.glob("[!.]*")):
            if child.name != _MACOS_LITTER:
                yield from _walk(child, depth - 1)


def discover(root: Path) -> tuple[str, list[Path]]:
    """The one format at or under `root`, and the files or folders that are in it."""
    if not root.exists():
        raise bad_input(f"{root} does not exist")
    if (root / "dataset.json").exists():
        raise bad_input(f"{root} is a FoldBack data set already")
    found: dict[str, list[Path]] = {}
    for count, (name, path) in enumerate(_walk(root, _DEPTH)):
        if count > _MAX_ENTRIES:
            raise bad_input(f"{root} has over {_MAX_ENTRIES:,} files; name a folder within it")
        if name:
            found.setdefault(name, []).append(path)
    if not found:
        raise bad_input(
            f"found nothing to import in {root}: no Flat'n'Fold folder (with processed_output_zed"
            ".csv), bag (.bag, .db3, .mcap), DP3 zarr (.zgroup) or LeRobot set (meta/info.json)"
        )
    name, paths = next(iter(found.items()))
    if len(found) > 1 or (name in ("dp3", "lerobot") and len(paths) > 1):
        some = ", ".join(f"{path} ({kind})" for kind in found for path in found[kind][:2])
        raise bad_input(f"{root} holds several sources, such as {some}; import one at a time")
    check_count(len(paths), root)
    return name, paths
