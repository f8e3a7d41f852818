"""A ROS network of a simulation's own, from which no real robot can be reached. Imports no ROS."""

import os
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from foldback_core.errors import ErrorCode, FoldBackError
from foldback_ros.bringup.graph import THIS_MACHINE_ONLY

_INHERITED = ("ROS_", "RMW_", "FASTRTPS_", "FASTDDS_", "CYCLONEDDS_", "ZENOH_")
# DDS gives each domain 250 UDP ports from 7400 on. Above 100 they run into the ephemeral range.
_FIRST_PORT, _PORTS_PER_DOMAIN, _DOMAINS = 7400, 250, range(1, 101)


def domain_ports(domain: int) -> range:
    """The UDP ports on which the nodes of a domain listen."""
    first = _FIRST_PORT + _PORTS_PER_DOMAIN * domain
    return range(first, first + _PORTS_PER_DOMAIN)


@contextmanager
def isolated() -> Iterator[int]:
    """Put the nodes and processes started inside on an unused domain, on this machine only.

    Yields the domain. None of the caller's ROS or middleware settings apply meanwhile.
    Import rclpy inside, not before: it loads the middleware as it is imported.
    """
    inherited = {name: value for name, value in os.environ.items() if _is_replaced(name)}
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as reservation:
        domain = _reserve(reservation, inherited.get("ROS_DOMAIN_ID", ""))
        _replace(THIS_MACHINE_ONLY | {"ROS_DOMAIN_ID": str(domain)})
        try:
            yield domain
        finally:
            _replace(inherited)


def _is_replaced(name: str) -> bool:
    return name.startswith(_INHERITED) or name in THIS_MACHINE_ONLY


def _replace(variables: dict[str, str]) -> None:
    for name in list(os.environ):
        if _is_replaced(name):
            del os.environ[name]
    os.environ.update(variables)


def _reserve(reservation: socket.socket, callers: str) -> int:
    """Bind the last port of a domain that has none bound, which marks it as used for others."""
    ports = (
        connection.laddr[1] for connection in psutil.net_connections("udp") if connection.laddr
    )
    used = {(port - _FIRST_PORT) // _PORTS_PER_DOMAIN for port in ports}
    if callers.strip().isdecimal():
        used.add(int(callers))
    free = [domain for domain in _DOMAINS if domain not in used]
    for domain in random.SystemRandom().sample(free, len(free)):
        try:
            reservation.bind(("127.0.0.1", domain_ports(domain)[-1]))
        except OSError:
            continue
        return domain
    raise FoldBackError(ErrorCode.INTERNAL, f"all {len(_DOMAINS)} ROS domains are in use")
