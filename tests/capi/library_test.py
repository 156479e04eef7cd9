"""Runs capi_test.c against real servers, and looks at libmhics.so.1 as another runtime would."""

import ctypes
import os
import re
import sys
import threading
import unittest
from pathlib import Path

from serving import MHICS, ProgramTest, code_blocks

CAPI_TEST = os.environ["CAPI_TEST"]
LIBRARY = os.environ["LIBMHICS"]
SENTRY = "tests/capi/sentry.yaml"
HEADER = re.sub(r"//.*", "", Path("client/capi/mhics.h").read_text())

# Leaves 32 MiB of address space, and adds to one frame until that is used up.
RUN_OUT_OF_MEMORY = """
import ctypes, resource, sys
lib, pointer = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p
lib.mhics_last_error.restype = ctypes.c_char_p
for new in lib.mhics_archetypes_new, lib.mhics_frame_new, lib.mhics_reply_new:
    new.restype = pointer
archetypes, frame, reply = (
    pointer(new()) for new in (lib.mhics_archetypes_new, lib.mhics_frame_new, lib.mhics_reply_new))
client, name = pointer(), b"x" * (1 << 20)
lib.mhics_archetypes_load(archetypes, sys.argv[2].encode())
lib.mhics_client_in_process(archetypes, None, ctypes.byref(client))
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (32 << 20), resource.RLIM_INFINITY))
for npcs in 512, 0:
    lib.mhics_frame_begin(frame, ctypes.c_double(0))
    for _ in range(npcs):
        lib.mhics_frame_add_npc(frame, name, None)
    print(lib.mhics_client_decide(client, frame, reply))
print(lib.mhics_last_error().decode())
"""

# Plays for two seconds, and prints the C library's next random number before and after.
USE_RAND = """
import ctypes, sys, time
lib, libc, pointer = ctypes.CDLL(sys.argv[1]), ctypes.CDLL(None), ctypes.c_void_p
lib.mhics_frame_new.restype = lib.mhics_reply_new.restype = pointer
frame, reply, client = pointer(lib.mhics_frame_new()), pointer(lib.mhics_reply_new()), pointer()
libc.srand(1)
print(libc.rand())
libc.srand(1)
assert lib.mhics_client_connect(sys.argv[2].encode(), None, ctypes.byref(client)) == 0
for second in range(200):
    lib.mhics_frame_begin(frame, ctypes.c_double(second))
    lib.mhics_frame_add_npc(frame, b"sam", None)
    assert lib.mhics_client_decide(client, frame, reply) == 0
    time.sleep(0.01)
assert lib.mhics_client_close(client) == 0
print(libc.rand())
"""


def prototypes() -> list[str]:
    return [" ".join(found.split()) for found in re.findall(r"(?m)^\w[^;{]*\([^;]*\);", HEADER)]


def name_of(prototype: str) -> str:
    return prototype.split("(")[0].split()[-1]


class FromC(ProgramTest):
    def on_server(self, case: str) -> None:
        self.run_program(CAPI_TEST, case, self.serve(SENTRY).address)

    def test_every_call_in_process(self) -> None:
        self.run_program(CAPI_TEST, "in_process")

    def test_sequences_memory_timers_and_picks(self) -> None:
        self.run_program(CAPI_TEST, "boss")

    def test_every_call_after_connect(self) -> None:
        self.on_server("connect")

    def test_every_call_after_start(self) -> None:
        self.on_server("start")

    def test_handovers_patches_outages_and_mistakes(self) -> None:
        address = self.serve(SENTRY).address
        for case in "hand_over", "known_archetypes", "no_server", "bad_set_ups":
            with self.subTest(case):
                self.run_program(CAPI_TEST, case, address)

    def test_credentials(self) -> None:
        server = self.serve(SENTRY, *self.make_credentials())
        self.run_program(CAPI_TEST, "credentials", server.address, cwd=self.folder, env={
            **os.environ, "MHICS_TOKEN_FILE": "game.token", "MHICS_SERVER_CA_FILE": "server.pem",
            "MHICS_SERVER_NAME": "brains.test", "MHICS_CLIENT_CERT_FILE": "client.pem",
            "MHICS_CLIENT_KEY_FILE": "client.key"})


class Library(ProgramTest):
    def test_the_abi_is_the_released_one(self) -> None:
        """A new function is added to abi.txt. No line of it may change while the soname is 1."""
        codes = re.findall(r"MHICS_\w+ = \d+", HEADER)
        self.assertCountEqual(prototypes() + codes,
                              Path("tests/capi/abi.txt").read_text().splitlines())
        self.run_program(CAPI_TEST, "layouts")

    def test_it_exports_the_header_and_nothing_else(self) -> None:
        exported = self.run_program("nm", "-D", "--defined-only", "--format=just-symbols", LIBRARY)
        self.assertCountEqual(exported.split(), map(name_of, prototypes()))
        dynamic = self.run_program("readelf", "--dynamic", LIBRARY)
        self.assertIn("[libmhics.so.1]", dynamic)
        self.assertIn("NODELETE", dynamic)
        self.assertNotIn("rocksdb", dynamic)

    def test_every_function_survives_null_and_zero(self) -> None:
        library = ctypes.CDLL(LIBRARY)
        library.mhics_last_error.restype = ctypes.c_char_p
        for prototype in prototypes():
            name = name_of(prototype)
            zeros = [ctypes.c_double() if parameter.split()[0] == "double" else None
                     for parameter in prototype.split("(")[1].split(",")]
            result = getattr(library, name)(*zeros)
            if prototype.startswith("mhics_code "):
                self.assertEqual(result, 3, name)
                self.assertRegex(library.mhics_last_error().decode(), rf"^{name}: \w+ is NULL$")

    def test_each_thread_has_its_own_last_error(self) -> None:
        library = ctypes.CDLL(LIBRARY)
        library.mhics_last_error.restype = ctypes.c_char_p
        library.mhics_client_flush(None)
        other = threading.Thread(target=library.mhics_client_close, args=[None])
        other.start()
        other.join()
        self.assertIn(b"flush", library.mhics_last_error())

    def test_its_version_is_the_programs(self) -> None:
        version = ctypes.CDLL(LIBRARY).mhics_version
        version.restype = ctypes.c_char_p
        self.assertEqual(self.run_program(MHICS, "--version").split()[1], version().decode())

    def test_running_out_of_memory_is_an_error_and_not_an_exception(self) -> None:
        self.assertRegex(self.run_program(sys.executable, "-c", RUN_OUT_OF_MEMORY, LIBRARY, SENTRY),
                         r"\A9\n0\nmemory ran out")

    def test_it_takes_nothing_from_the_games_random_numbers(self) -> None:
        address = self.serve(SENTRY).address
        before, after = self.run_program(sys.executable, "-c", USE_RAND, LIBRARY, address).split()
        self.assertEqual(before, after)

    def test_the_manuals_game_learns_and_follows_its_seed(self) -> None:
        (source,) = code_blocks("docs/c-api.md", "c")
        self.assertEqual(source.count("set_seed(options, 1)"), 1)
        outputs = []
        for seed in 1, 2:
            self.run_program("cc", "-std=c99", "-pedantic", "-Wall", "-Werror", "-x", "c", "-",
                             "-x", "none", LIBRARY, f"-Wl,-rpath,{Path(LIBRARY).parent}",
                             "-I", os.environ["MHICS_INCLUDE"], "-o", self.folder / "game",
                             input=source.replace("(options, 1)", f"(options, {seed})"))
            outputs.append(self.run_program(self.folder / "game"))
            shares = [int(share) for share in re.findall(r"(\d+)%", outputs[-1])]
            self.assertGreater(shares[-1], max(90, shares[0] + 10), shares)
        self.assertNotEqual(*outputs)


if __name__ == "__main__":
    unittest.main()
