"""Keeps the definition of a topic that is not read from failing a whole bag.

A recorder that cannot find a type's definition stores it with the encoding `unknown`, and the
`rosbags` library then opens none of the bag.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

_ENCODINGS = ("ros2msg", "ros2idl")
_PACKAGES = ("sensor_msgs/", "baxter_core_msgs/")
_UNKNOWN_ROWS = f"FROM message_definitions WHERE encoding NOT IN {_ENCODINGS}"


@contextmanager
def only_needed_schemas() -> Iterator[None]:
    """Inside, an MCAP file's other schemas count as absent. The library has no such option."""
    from rosbags.rosbag2 import storage_mcap

    parse = storage_mcap.get_msgdef

    def parse_if_needed(schema: Any) -> Any:
        needed = schema and schema.encoding in _ENCODINGS and schema.name.startswith(_PACKAGES)
        return parse(schema if needed else None)

    with patch.object(storage_mcap, "get_msgdef", parse_if_needed):
        yield


def has_unknown_definitions(database: Path) -> bool:
    """False too for a SQLite bag from before Iron, which has no definitions, or a damaged one."""
    address = f"{database.as_uri()}?immutable=1"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as connection:
        return connection.execute(f"SELECT 1 {_UNKNOWN_ROWS}").fetchone() is not None
    return False


def drop_unknown_definitions(database: Path) -> None:
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(f"DELETE {_UNKNOWN_ROWS}")
