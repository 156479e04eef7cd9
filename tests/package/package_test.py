"""Builds a small game outside the source tree: from a git URL, an install and the Debian packages.

Runs in the root of the source tree, with the built program's path in MHICS. GAME_CXX may name the
compiler for the git URL.
"""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

MHICS = Path(os.environ["MHICS"])
SOURCE = Path.cwd()
SERVER_DEPENDENCIES = ["benchmark", "Boost", "civetweb", "CLI11", "GTest", "nlohmann_json",
                       "PostgreSQL", "prometheus-cpp", "RocksDB", "spdlog"]


def run(*command: str | Path, folder: Path = SOURCE, **variables: str) -> str:
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, text=True,
                          capture_output=True, check=False)
    if done.returncode != 0:
        raise AssertionError(f"{shlex.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


def without(*packages: str) -> list[str]:
    """CMake fails if a project then requires one of them."""
    return [f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON" for package in packages]


def fed_share(frames: str) -> float:
    return frames.count("1") / len(frames)


class GameTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.game = self.folder / "game"
        shutil.copytree("tests/package/game", self.game)

    def build(self, *options: str) -> None:
        run("cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache",
            *without(*SERVER_DEPENDENCIES), *options, folder=self.game)
        run("cmake", "--build", "build", "--parallel", "1", folder=self.game,
            CCACHE_BASEDIR=str(self.folder))

    @contextlib.contextmanager
    def serving(self, mhics: Path, *flags: str | Path) -> Iterator[str]:
        command = [str(mhics), "serve", "--listen=127.0.0.1:0", "--metrics=127.0.0.1:0",
                   *map(str, flags)]
        with subprocess.Popen(command, cwd=self.game, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert server.stderr is not None
                log = ""
                while not (ready := re.search(r"serving on (\S+) ", log)):
                    line = server.stderr.readline()
                    self.assertTrue(line, log)
                    log += line
                yield ready[1]
            finally:
                server.terminate()
                log = server.communicate()[1]
        self.assertEqual(server.returncode, 0, log)

    def assert_learns_and_remembers(self, program: str, mhics: Path, *flags: str | Path) -> None:
        def play(server: str, npc: str, first_frame: int, frames: int) -> str:
            return run(self.game / program, server, npc, str(first_frame), str(frames),
                       folder=self.game)

        with self.serving(mhics, *flags) as server:
            self.assertGreater(fed_share(play(server, "anna", 0, 1000)[-300:]), 0.8)
        with self.serving(mhics, *flags) as server:
            self.assertGreater(fed_share(play(server, "anna", 1000, 40)), 0.8)
            self.assertLess(fed_share(play(server, "newborn", 1000, 40)), 0.6)

    def assert_learns_offline(self, program: str) -> None:
        self.assertGreater(fed_share(run(self.game / program, folder=self.game)[-300:]), 0.8)
        self.assertNotIn("grpc", run("ldd", self.game / program))


class GitUrl(GameTest):
    def test_a_game_builds_without_the_servers_libraries_and_offline_without_grpc(self) -> None:
        repository = self.folder / "mhics"
        shutil.copytree(SOURCE, repository, ignore=lambda folder, names: [
            name for name in names
            if name.startswith(".") or name == "secrets"
            or (Path(folder, name) / "CMakeCache.txt").exists()])
        for words in "init --initial-branch main", "add .", "commit --message mhics":
            run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *words.split(),
                folder=repository, GIT_CONFIG_GLOBAL=os.devnull)

        # Clang and no optimization are the quickest, and show what the main build cannot.
        compiler = os.environ.get("GAME_CXX", "clang++-16")
        self.build(f"-DMHICS_URL={repository.as_uri()}", f"-DCMAKE_CXX_COMPILER={compiler}")
        self.assertNotRegex((self.game / "build/CMakeCache.txt").read_text(),
                            "(?i)jemalloc|xxhash|httplib")
        self.assert_learns_and_remembers("build/online", MHICS, "--archetypes", "forager.yaml")

        (self.game / "build/offline").unlink()
        self.build("-DONLINE=OFF", *without("gRPC", "OpenSSL"))
        self.assert_learns_offline("build/offline")


class PlainInstall(GameTest):
    def test_a_game_finds_it_and_offline_needs_no_grpc(self) -> None:
        run("cmake", "--install", MHICS.parent, "--prefix", "/opt/mhics", DESTDIR=str(self.folder))
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["game", "opt"])
        prefix = self.folder / "opt/mhics"
        self.build(f"-DCMAKE_PREFIX_PATH={prefix}", "-DONLINE=OFF", *without("gRPC", "OpenSSL"))
        self.assert_learns_offline("build/offline")

        self.build("--fresh", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assert_learns_and_remembers("build/online", prefix / "bin/mhics",
                                         "--archetypes", "forager.yaml")


class DebianPackages(GameTest):
    packages: dict[str, Path]
    root: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run("cpack", "--config", MHICS.parent / "CPackConfig.cmake", "-B", folder)
        cls.packages = {file.name.split("_")[0]: file for file in folder.glob("*.deb")}
        cls.root = folder / "root"
        for file in cls.packages.values():
            run("dpkg-deb", "--extract", file, cls.root)

    def depends(self, package: str) -> set[str]:
        field = run("dpkg-deb", "--field", self.packages[package], "Depends")
        return {entry.split()[0] for entry in field.split(",")}

    def pkg_config(self, *arguments: str) -> list[str]:
        return shlex.split(run("pkg-config", *arguments,
                               PKG_CONFIG_PATH=str(next(self.root.rglob("pkgconfig")))))

    def test_a_game_learns_through_the_packaged_server_and_configuration(self) -> None:
        config = self.folder / "etc/mhics/mhics.yaml"
        shutil.copytree(self.root / "etc", self.folder / "etc")
        config.write_text(config.read_text().replace(" /var/", f" {self.folder}/var/"))
        shutil.copy(self.game / "forager.yaml", config.parent / "archetypes")
        for made_by_systemd in "var/lib/mhics", "var/log/mhics":
            (self.folder / made_by_systemd).mkdir(parents=True)

        self.build(f"-DCMAKE_PREFIX_PATH={self.root}/usr")
        self.assert_learns_and_remembers("build/online", self.root / "usr/bin/mhics",
                                         "--config", config)
        self.assertTrue(any((self.folder / "var/lib/mhics/data").iterdir()))

    def test_pkg_config_builds_a_game_that_includes_every_header(self) -> None:
        include = self.root / "usr/include"
        (self.game / "all.cc").write_text("".join(
            f'#include "{file}"\n' for file in
            [*(header.relative_to(include) for header in include.rglob("*.h")),
             "zone.cc", "online.cc"]))
        run(os.environ["CXX"], "-std=c++20", "all.cc", "-o", "online",
            *self.pkg_config("--cflags", "--libs", "mhics-client"), folder=self.game)
        self.assert_learns_and_remembers("online", MHICS, "--archetypes", "forager.yaml")

    def test_a_game_in_c_builds_with_cmake_and_with_pkg_config(self) -> None:
        self.build("-S", "plain_c", f"-DCMAKE_PREFIX_PATH={self.root}/usr", *without("absl"))
        run(os.environ["CC"], "plain_c/plain.c", *self.pkg_config("--cflags", "--libs", "mhics-c"),
            folder=self.game)
        libraries = str(next(self.root.rglob("libmhics.so.1")).parent)
        for program in "build/plain_c", "a.out":
            self.assertRegex(run(self.game / program, folder=self.game, LD_LIBRARY_PATH=libraries),
                             "^(fish|pick|dig)$")
        self.assertIn("libmhics.so.1", run("dpkg-deb", "--contents", self.packages["libmhics1"]))
        self.assertIn("libmhics1", self.depends("libmhics-dev"))

    def test_the_server_depends_on_what_it_loads_and_on_no_headers(self) -> None:
        needed = re.findall(r"NEEDED.*\[(.+)\]", run("readelf", "-d", self.root / "usr/bin/mhics"))
        depends = self.depends("mhics")
        owners = run("dpkg-query", "--search", *(f"*-linux-gnu/{library}" for library in needed))
        for line in owners.splitlines():
            # The name of a package may be followed by that of its ABI.
            self.assertRegex(" ".join(depends), re.escape(line.split(":")[0]))
        self.assertEqual([name for name in depends if name.endswith("-dev")], [])

    def test_the_headers_depend_on_the_owners_of_what_they_require(self) -> None:
        modules = {module for file in self.root.rglob("*.pc")
                   for module in self.pkg_config("--print-requires", file.stem)
                   if not module.startswith("mhics-")}
        self.assertIn("grpc++", modules)
        owners = run("dpkg-query", "--search", *(f"*/{module}.pc" for module in modules))
        self.assertLessEqual({line.split(":")[0] for line in owners.splitlines()},
                             self.depends("libmhics-dev"))

    def test_dpkg_owns_the_configuration_as_a_conffile_and_none_of_the_data(self) -> None:
        self.assertEqual(run("dpkg-deb", "--info", self.packages["mhics"], "conffiles").split(),
                         [f"/{file.relative_to(self.root)}"
                          for file in (self.root / "etc").rglob("*") if file.is_file()])
        self.assertEqual(sorted(path.name for path in self.root.iterdir()), ["etc", "lib", "usr"])

    def test_systemd_accepts_the_unit_and_finds_it_confined(self) -> None:
        unit = self.folder / "mhics.service"
        unit.write_text((self.root / "lib/systemd/system/mhics.service").read_text()
                        .replace("=/usr/", f"={self.root}/usr/"))
        verified = subprocess.run(["systemd-analyze", "verify", "--man=no", unit], text=True,
                                  capture_output=True, check=True)
        self.assertNotIn("mhics", verified.stdout + verified.stderr)
        run("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)


if __name__ == "__main__":
    unittest.main()
