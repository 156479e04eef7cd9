"""Linux namespaces in which a test has loopback alone, and an /etc/hosts of its own."""

import fcntl
import os
import socket
import struct
import subprocess
import sys
import tempfile

SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def enter_private_network(hosts: str = "") -> None:
    """Starts this program again in new namespaces, and returns only there."""
    if "IN_PRIVATE_NETWORK" not in os.environ:
        os.environ["IN_PRIVATE_NETWORK"] = "1"
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", "--mount",
                              sys.executable, *sys.argv])
    del os.environ["IN_PRIVATE_NETWORK"]
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise AssertionError(f"the namespace has more than loopback: {socket.if_nameindex()}")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sh22x", b"lo", IFF_UP))
    with tempfile.NamedTemporaryFile("w") as file:
        print("127.0.0.1 localhost", hosts, sep="\n", file=file, flush=True)
        subprocess.run(["mount", "--bind", file.name, "/etc/hosts"], check=True)
