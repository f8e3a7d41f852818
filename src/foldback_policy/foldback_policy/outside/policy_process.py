"""The program that runs a policy for `ProcessAdapter`, on another environment's Python.

It imports nothing of FoldBack's. Its arguments are a socket's descriptor, the policy's file and
class, and the model's folder. A message is a length of 8 bytes, then an `.npz` file.
"""

import io
import runpy
import socket
import sys
import traceback
from pathlib import Path
from typing import Any

import numpy as np


def send(link: socket.socket, message: dict[str, Any]) -> None:
    np.savez(file := io.BytesIO(), **message)
    link.sendall(file.tell().to_bytes(8, "big") + file.getvalue())


def _read(link: socket.socket, count: int) -> bytes:
    data = bytearray()
    while len(data) < count:
        if not (part := link.recv(min(count - len(data), 2**20))):
            raise EOFError
        data += part
    return bytes(data)


def receive(link: socket.socket) -> dict[str, Any]:
    """Raises `EOFError` if the other side has ended."""
    size = int.from_bytes(_read(link, 8), "big")
    return dict(np.load(io.BytesIO(_read(link, size)), allow_pickle=False))


def _answer(policy: Any, request: dict[str, Any]) -> dict[str, Any]:
    if "reset" in request:
        getattr(policy, "reset", lambda: None)()
        return {}
    chunk = policy.predict_action_chunk(request | {"task": request["task"].tolist()})
    return {"chunk": np.array(chunk.tolist() if hasattr(chunk, "tolist") else chunk, float)}


def _serve(link: socket.socket, file: str, name: str, model: str) -> None:
    sys.path[0] = str(Path(file).parent)
    policy = runpy.run_path(file)[name](Path(model) if model else None)
    send(
        link,
        {key: getattr(policy, key) for key in ("FPS", "HISTORY", "IMAGE") if hasattr(policy, key)},
    )
    while True:
        try:
            request = receive(link)
        except (EOFError, ConnectionError):
            return
        send(link, _answer(policy, request))


def main() -> None:
    with socket.socket(fileno=int(sys.argv[1])) as link:
        try:
            _serve(link, *sys.argv[2:])
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{Path(last.filename).name}:{last.lineno}"
            send(link, {"error": f"{type(error).__name__}: {error} ({place})"})


if __name__ == "__main__":
    main()
