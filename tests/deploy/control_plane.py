"""A real kube-apiserver on loopback, with its etcd. Nothing runs the pods that it accepts."""

import contextlib
import json
import os
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from serving import PATIENCE

ETCD = "unix://localhost:2379"  # A socket of this name in the working folder.


def run(folder: Path, *command: str | Path, given: str = "") -> "subprocess.CompletedProcess[str]":
    """Runs a tool that sees only the kubeconfig in `folder`, and none of the user's settings."""
    return subprocess.run(command, input=given, env=environment(folder), text=True,
                          capture_output=True, check=False, timeout=PATIENCE)


def environment(folder: Path) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(folder),
            "KUBECONFIG": str(folder / "kubeconfig")}


def write_credentials(folder: Path, port: int) -> None:
    token = secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{token},test,test,system:masters\n")
    run(folder, "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
        "-nodes", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
        "-keyout", folder / "key.pem", "-out", folder / "cert.pem").check_returncode()
    (folder / "kubeconfig").touch(0o600)
    (folder / "kubeconfig").write_text(json.dumps({
        "apiVersion": "v1", "kind": "Config", "current-context": "test",
        "clusters": [{"name": "test", "cluster": {"server": f"https://127.0.0.1:{port}",
                                                  "certificate-authority": "cert.pem"}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}))


@contextlib.contextmanager
def control_plane(folder: Path) -> Iterator[None]:
    """While it is open, `run` with this folder reaches the server."""
    with contextlib.ExitStack() as stack:
        # The server cannot pick a port itself. Holding this one keeps other tests off it.
        reserved = stack.enter_context(socket.socket())
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        write_credentials(folder, port)
        log = stack.enter_context((folder / "control-plane.log").open("wb"))

        def start(*command: str) -> "subprocess.Popen[bytes]":
            process = stack.enter_context(subprocess.Popen(
                command, cwd=folder, env=environment(folder), stdout=log, stderr=log))
            stack.callback(process.kill)
            return process

        def start_api_server() -> "subprocess.Popen[bytes]":
            return start(
                "kube-apiserver", f"--etcd-servers={ETCD}", "--bind-address=127.0.0.1",
                f"--secure-port={port}", "--permit-port-sharing", "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
                "--tls-cert-file=cert.pem", "--tls-private-key-file=key.pem",
                "--token-auth-file=tokens.csv", "--service-account-issuer=test",
                "--service-account-key-file=cert.pem",
                "--service-account-signing-key-file=key.pem",
                "--allow-privileged", "--enable-priority-and-fairness=false")

        peer = "unix://localhost:2380"
        etcd = start("etcd", "--unsafe-no-fsync", f"--listen-client-urls={ETCD}",
                     f"--advertise-client-urls={ETCD}", f"--listen-peer-urls={peer}",
                     f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}")
        server = start_api_server()
        restarts = 2  # It has deadlines of its own, which a busy machine can miss.
        deadline = time.monotonic() + PATIENCE
        while run(folder, "kubectl", "get", "--raw=/readyz").returncode != 0:
            if server.poll() is not None:
                restarts -= 1
                server = start_api_server()
            if restarts < 0 or etcd.poll() is not None or time.monotonic() > deadline:
                raise AssertionError((folder / "control-plane.log").read_text()[-8000:])
            time.sleep(0.5)
        yield
