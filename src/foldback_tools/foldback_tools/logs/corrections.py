"""`corrections.yaml`, in a folder of logs, says where the robot judged wrongly.

Each key is a log's path within the folder. `grasps` gives what truly happened to a grasp, by the
number that the fold's report shows. `skip` leaves out a fold that should teach nothing, as when
someone straightened the cloth. The file may have up to 1 MiB.

```yaml
fold-0012.jsonl: {grasps: {3: held, 5: empty}}
fold-0017.jsonl: {skip: true}
```
"""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveInt

from foldback_core.errors import bad_input
from foldback_core.formats.yaml_files import as_text, read_yaml
from foldback_core.settings import Settings

FILE = "corrections.yaml"
_MAX_BYTES = 2**20


class Correction(Settings):
    grasps: dict[PositiveInt, Literal["held", "empty"]] = Field({})
    skip: bool = False


def read_corrections(folder: Path, logs: Collection[str]) -> dict[str, Correction]:
    """By the name of each log that has one. Raises `BAD_INPUT` for a name not among `logs`."""
    if not (path := folder / FILE).exists() or not path.stat().st_size:
        return {}
    if not isinstance(given := read_yaml(path, _MAX_BYTES, "corrections", as_text) or {}, dict):
        raise bad_input(f"each line of {path} must be like `fold.jsonl: {{grasps: {{3: held}}}}`")
    if unknown := [name for name in given if name not in logs]:
        raise bad_input(f"{path} corrects {unknown[0][:200]!r}, which is no log in that folder")
    return {name: Correction.parse(own, f"{path}, {name}") for name, own in given.items()}
