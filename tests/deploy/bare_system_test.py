"""The image under podman, the package under systemd, and the bundle, each on a bare Debian 12.

They need root, and Debian's mirror. With MHICS_WHOLE_IMAGE set, the image is compiled from source.
"""

import os
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from bare_system import FISHER, BareSystemTest, bare_system
from serving import PATIENCE, code_blocks

LIMITS = ["--ulimit", "nofile=4096:4096", "--ulimit", "nproc=4096:4096"]


class Bundle(BareSystemTest):
    def test_a_game_in_c_runs_with_it_and_not_without(self) -> None:
        root = self.folder / "root"
        self.run_program("cp", "--archive", bare_system(), root)
        self.run_program("scripts/bundle", "--library", os.environ["LIBMHICS"], self.folder / "new")
        game = (self.folder / "new/native").rename(root / "opt/game")
        (source,) = code_blocks("docs/c-api.md", "c")
        self.run_program("cc", "-x", "c", "-", "-Iinclude", "-Llib", "-lmhics",
                         "-Wl,-rpath,/opt/game/lib", "-o", "fisher", input=source, cwd=game)
        self.assertRegex(self.run_program("chroot", root, "/opt/game/fisher"), r"(9\d|100)% of")
        self.assertIn("libgrpc29.txt", os.listdir(game / "licenses"))

        shutil.copy(os.environ["LIBMHICS"], game / "lib/libmhics.so")
        self.assertIn("cannot open shared object",
                      self.run_program("chroot", root, "/opt/game/fisher", status=127))


class Podman(BareSystemTest):
    def engine(self, *command: str | Path, status: int = 0) -> str:
        return self.run_program(*command, status=status, timeout=3600, env=os.environ | {
            "CONTAINERS_CONF": str(self.folder / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(self.folder / "storage.conf")}).strip()

    def build_image(self) -> None:
        (self.folder / "storage.conf").write_text(
            f'[storage]\ndriver = "vfs"\ngraphroot = "{self.folder}/images"\n'
            f'runroot = "{self.folder}/run"\n')
        (self.folder / "containers.conf").write_text(
            f'[engine]\ncgroup_manager = "cgroupfs"\nruntime = "runc"\nevents_logger = "none"\n'
            f'tmp_dir = "{self.folder}/tmp"\n')
        base = self.engine("buildah", "from", "scratch")
        self.engine("buildah", "add", base, bare_system(), "/")
        self.engine("buildah", "commit", "--rm", base, "debian:12-slim")
        built = []
        if "MHICS_WHOLE_IMAGE" not in os.environ:
            self.make_server_package(self.folder / "stage/build/packages")
            built = ["--build-context", f"build={self.folder}/stage"]
        self.engine("buildah", "build", "--pull-never", "--network", "host", *LIMITS, *built,
                    "--file", "deploy/Dockerfile", "--tag", "mhics", ".")

    def start(self, command: list[str]) -> int:
        container = self.engine(*command, "--env", "MHICS_INSECURE=true", "--detach", "mhics")
        self.addCleanup(self.engine, "podman", "rm", "--force", "--ignore", container)
        pid = int(self.engine("podman", "inspect", "--format", "{{.State.Pid}}", container))
        self.await_server(pid)
        return pid

    def test_brains_outlive_their_container(self) -> None:
        self.build_image()
        archetypes = self.folder / "archetypes"
        archetypes.mkdir()
        (archetypes / "fisher.yaml").write_text(FISHER)
        run = ["podman", "run", "--network", "none", *LIMITS, "--volume", "brains:/var/lib/mhics",
               "--volume", f"{archetypes}:/etc/mhics/archetypes:ro"]
        self.assertIn("TLS", self.engine(*run, "--rm", "mhics", status=1))

        pid = self.start([*run, "--name", "first"])
        self.assertIn("Uid:\t7411\t", Path(f"/proc/{pid}/status").read_text())
        self.teach(pid)
        learned = self.learned(pid)
        self.engine("podman", "stop", "--time", "200", "first")
        self.assertEqual(self.engine("podman", "wait", "first"), "0")
        self.engine("podman", "rm", "first")

        self.assertEqual(self.learned(self.start([*run, "--name", "second"])), learned)
        self.assertIn("finn", self.engine("podman", "exec", "second", "mhics", "brain", "list"))


class Systemd(BareSystemTest):
    def inside(self, *command: str, status: int = 0) -> str:
        return self.run_program("nsenter", "--all", "--target", str(self.init), *command,
                                status=status, env={"PATH": "/usr/sbin:/usr/bin"}).strip()

    def boot(self, nspawn: list[str | Path]) -> "subprocess.Popen[bytes]":
        with (self.folder / "console").open("w") as console:
            machine = subprocess.Popen([*nspawn, "--private-network", "--boot"], stdout=console,
                                       stderr=console, stdin=subprocess.DEVNULL)
        self.addCleanup(self.shut_down, machine)
        deadline = time.monotonic() + PATIENCE
        while True:
            self.assertTrue(machine.poll() is None and time.monotonic() < deadline,
                            (self.folder / "console").read_text())
            children = Path(f"/proc/{machine.pid}/task/{machine.pid}/children").read_text().split()
            if children and Path(f"/proc/{children[-1]}/root/run/systemd/private").exists() \
                    and Path(f"/proc/{children[-1]}/root/mhics.deb").exists():
                self.init = int(children[-1])
                return machine
            time.sleep(0.1)

    def shut_down(self, machine: "subprocess.Popen[bytes]") -> None:
        machine.terminate()
        machine.wait(PATIENCE)

    def unit(self, name: str) -> str:
        return self.inside("systemctl", "show", "--value", "--property", name, "mhics")

    def test_brains_outlive_restarts_a_crash_a_reboot_and_a_purge(self) -> None:
        root = self.folder / "root"
        self.run_program("cp", "--archive", bare_system(), root)
        shutil.copy(self.make_server_package(self.folder / "packages"), root / "mhics.deb")
        nspawn: list[str | Path] = ["systemd-nspawn", "--quiet", "--register=no", "--keep-unit",
                                    "--directory", root]
        self.run_program(*nspawn, "--pipe", "sh", "-c", "apt-get update && apt-get install --yes "
                         "--no-install-recommends systemd /mhics.deb", stdin=subprocess.DEVNULL)
        machine = self.boot(nspawn)
        self.assertEqual(self.unit("ActiveState"), "inactive")

        (root / "etc/mhics/archetypes/fisher.yaml").write_text(FISHER)
        self.inside("systemctl", "enable", "--now", "mhics")
        self.await_server(self.init)
        status = self.inside("cat", f"/proc/{self.unit('MainPID')}/status")
        for confined in "CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2":
            self.assertIn(confined, status)
        self.teach(self.init)
        learned = self.learned(self.init)
        self.ask(self.init, "snapshot", "create", "first")
        self.ask(self.init, "backup", "create")
        self.assertIn("first", (root / "var/log/mhics/audit.jsonl").read_text())

        for change in ("systemctl restart mhics", "dpkg --install /mhics.deb",
                       "systemctl kill --signal KILL mhics"):
            before = self.unit("MainPID")
            self.inside(*change.split())
            deadline = time.monotonic() + PATIENCE
            while self.unit("MainPID") in (before, "0"):
                self.assertLess(time.monotonic(), deadline, change)
                time.sleep(0.1)
            self.await_server(self.init)
            self.assertEqual(self.learned(self.init), learned, change)

        self.shut_down(machine)
        self.boot(nspawn)
        self.await_server(self.init)
        self.assertEqual(self.learned(self.init), learned)

        self.inside("dpkg", "--purge", "mhics")
        self.assertEqual(self.unit("ActiveState"), "inactive")
        self.assertTrue(any((root / "var/lib/mhics/data").iterdir()))


if __name__ == "__main__":
    unittest.main()
