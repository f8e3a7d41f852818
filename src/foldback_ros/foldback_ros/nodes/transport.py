"""Has Fast DDS deliver by UDP, which keeps no state that a killed process could leave broken.

Shared memory does not survive SIGKILL. If a process is killed just as its reader is between two
messages, Fast DDS 2.14 goes on judging its port healthy. The senders keep writing to that port, and
the process that replaces the dead one sends heartbeats but never hears them.

So FoldBack's processes load `foldback_ros/bringup/fastdds.xml`. It names no peer and no transport,
and `ROS_AUTOMATIC_DISCOVERY_RANGE` limits traffic whether or not the file is found.

If you set your own `FASTRTPS_DEFAULT_PROFILES_FILE`, copy `defaultUnicastLocatorList` into it from
that file. Point the variable at that file to protect a bridge or a camera driver too. On a busy
computer, let the nodes have the receive buffers that they ask for, by `sudo sysctl
net.core.rmem_max=8388608`.
"""

import os
import socket
from contextlib import suppress

import psutil
from rclpy.node import Node

from foldback_ros.bringup.graph import FAST_DDS_PROFILE
from foldback_ros.bringup.isolation import domain_ports

_RECEIVE_BYTES = 8 * 2**20
"""Room for a whole cloud. The kernel grants no more than `net.core.rmem_max`."""


def choose_profile() -> None:
    """Call it before the process makes its first node. A profile of the user's own stays."""
    for name, value in FAST_DDS_PROFILE.items():
        os.environ[name] = os.environ.get(name) or value


def widen_receive_buffers(node: Node) -> None:
    """Under `LOCALHOST`, rmw_fastrtps adds a UDP transport whose buffers no profile can set."""
    ports = domain_ports(node.context.get_domain_id())
    for connection in psutil.Process().net_connections("udp"):
        if connection.laddr and connection.laddr.port in ports:
            # Another of the process's nodes may have closed its socket meanwhile.
            with suppress(OSError), socket.socket(fileno=os.dup(connection.fd)) as receiver:
                receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BYTES)
