"""The program's settings, logs and help, as an operator meets them."""

import json
import os
import re
import shlex
import subprocess
import unittest
import urllib.error
from pathlib import Path

from scrape_test import MHICS, PATIENCE, ServerTest, get

ARCHETYPE = Path("archetypes/villager.yaml").resolve()
BASIC = f"archetypes: {ARCHETYPE}\ndata: brains\nlisten: 127.0.0.1:0\nmetrics: 127.0.0.1:0\n"


def help_of(*command: str) -> str:
    return subprocess.check_output([MHICS, *command, "--help"], text=True)


class ConfiguredTest(ServerTest):
    def command(self, config: str | bytes, *words: str) -> list[str]:
        """`words` are variables, as NAME=VALUE, and flags."""
        file = self.folder / "mhics.yaml"
        file.write_bytes(config.encode() if isinstance(config, str) else config)
        variables = [word for word in words if word.startswith(("MHICS_", "GRPC_"))]
        return ["env", f"MHICS_CONFIG={file}", *variables, MHICS, "serve",
                *(word for word in words if word not in variables)]

    def configure(self, config: str | bytes, *words: str) -> "subprocess.Popen[bytes]":
        server = self.start("server", self.command(config, *words))
        self.metrics = self.logged("server", r"with metrics on ([\d.:]+\d)\D")
        self.server = self.logged("server", r"serving on (\S+) ")
        return server

    def refusal(self, config: str | bytes, *words: str, status: int = 2) -> str:
        done = subprocess.run(self.command(config, *words), cwd=self.folder, text=True,
                              capture_output=True, timeout=PATIENCE, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr

    def log_after(self, server: "subprocess.Popen[bytes]") -> str:
        server.terminate()
        self.assertEqual(server.wait(PATIENCE), 0)
        return (self.folder / "server.log").read_text()


class Settings(ConfiguredTest):
    def test_a_flag_beats_a_variable_which_beats_the_file(self) -> None:
        variable = f"MHICS_DATA={self.folder}/variable"
        cases: dict[str, list[str]] = {"brains": [], "variable": [variable],
                                       "flag": [variable, f"--data={self.folder}/flag"]}
        for used, words in cases.items():
            self.assertFalse((self.folder / used).exists())
            self.log_after(self.configure(BASIC, *words))
            self.assertTrue((self.folder / used).exists(), used)

    def test_a_switch_can_be_turned_off_and_on_again(self) -> None:
        for words, served in {"": False, "MHICS_INSPECTOR=on": True,
                              "MHICS_INSPECTOR=1 --no-inspector": False}.items():
            log = self.log_after(self.configure(BASIC + "inspector: No\n", *words.split()))
            self.assertEqual("inspector at" in log, served, words)

    def test_every_flag_is_a_key_and_a_variable_and_is_in_the_manual(self) -> None:
        keys = set(re.findall(r"(?m)^ {2,10}--([\w-]+)", help_of("serve"))) - {"config"}
        self.assertGreater(len(keys), 30)
        manual = "".join(Path(f"docs/{page}.md").read_text() for page in
                         ("operations", "cluster", "access", "guarantees", "archetypes"))
        for key in keys:
            variable = "MHICS_" + key.upper().replace("-", "_")
            self.assertIn(f"mhics.yaml:1:1: {key}: it is empty", self.refusal(f'{key}: ""'))
            self.assertIn(f"{variable}: it is empty", self.refusal("", f"{variable}="))
            self.assertIn(f"`--{key}", manual)

    def test_lists_come_from_the_file_and_from_a_variable(self) -> None:
        config = BASIC + "inspector_host: [one.example, two.example]\n"
        cases: dict[str, list[str]] = {"two.example": [],
                                       "b.test": ["MHICS_INSPECTOR_HOST=a.test, b.test\r"]}
        for admitted, words in cases.items():
            server = self.configure(config, *words)
            for host in "two.example", "b.test":
                if host == admitted:
                    self.assertIn("<html", get(f"http://{self.metrics}/", {"Host": host}))
                else:
                    with self.assertRaises(urllib.error.HTTPError):
                        get(f"http://{self.metrics}/", {"Host": host})
            self.log_after(server)

    def test_files_as_editors_save_them(self) -> None:
        text = "# Größe\n---\n" + BASIC.replace("brains", "'cerveaux é'  ") + "save_interval: 0,5"
        for encoding in "utf-8-sig", "utf-16", "utf-16-be":
            server = self.configure(text.replace("\n", "\r\n").encode(encoding))
            self.assertEqual(self.scrape()["mhics_save_interval_seconds"], 0.5)
            self.log_after(server)
        self.assertTrue((self.folder / "cerveaux é").is_dir())
        self.assertIn("none.yaml", self.refusal("# Nothing yet\n", "--archetypes=none.yaml",
                                                status=1))

    def test_a_mistake_is_named_with_its_place(self) -> None:
        for line, message in {
            "save-intervall: 5": 'unknown key "save-intervall"; did you mean "save-interval"?',
            "save-interval: 0": "save-interval: must be from 0.01 to 86400 seconds",
            "snapshot-interval: 1h": 'snapshot-interval: "1h"',
            "snapshot-keep: 0": "snapshot-keep: must be at least 1",
            "seed: -1": 'seed: "-1" is not a whole number',
            "seed: [1, 2]": "seed: it takes one value, not a list",
            "seed: {a: 1}": "seed takes no nested keys",
            "admin-token-file:": "admin-token-file has no value",
            "insecure: maybe": 'insecure: "maybe" is neither true nor false',
            "log-level: warn": 'log-level: unknown value "warn"; did you mean "warning"?',
        }.items():
            self.assertIn(f"mhics.yaml:5:1: {message}", self.refusal(BASIC + line))
        self.assertIn("given twice", self.refusal("log-level: info\nlog_level: error"))
        self.assertIn('"KEY: VALUE"', self.refusal("seed = 1\n"))
        self.assertIn("not text in UTF-8", self.refusal("# Größe".encode("latin-1")))
        self.assertIn("MHICS_MAX_STREAMS: ", self.refusal(BASIC, "MHICS_MAX_STREAMS=0"))
        self.assertIn("none.yaml: No such file", self.refusal(BASIC, "--config=none.yaml"))

    def test_a_secret_in_the_wrong_place_is_not_shown(self) -> None:
        secret = os.urandom(16).hex()
        refusal = self.refusal(f"{BASIC}admin-token-file: t{secret}")
        self.assertIn("give the file's name", refusal)
        log = self.log_after(self.configure(BASIC, f"MHICS_ADMIN_TOKEN={secret}", "MHICS_TLS=1",
                                            "MHICS_SERVICE_PORT=7411"))
        self.assertIn('"MHICS_ADMIN_TOKEN"; did you mean "MHICS_ADMIN_TOKEN_FILE"?', log)
        self.assertNotRegex(refusal + log, f'{secret}|variable "MHICS_(TLS|SERVICE_PORT)"')


class Logs(ConfiguredTest):
    NAME = 'a"\\ {} %v é'

    def test_every_json_line_parses_whoever_wrote_it(self) -> None:
        server = self.configure(BASIC + "log-format: json", "MHICS_\x1b[2J\n=1",
                                "GRPC_VERBOSITY=debug")
        frame = {"time": 0, "npcs": [{"id": self.NAME}]}
        subprocess.run([MHICS, "play", ARCHETYPE, "--server", self.server], text=True, check=True,
                       input=json.dumps(frame), stdout=subprocess.DEVNULL)
        self.mhics("brain", "freeze", "--prefix", self.NAME)
        text = self.log_after(server)
        self.assertRegex(text, r"\A[ -~\n]+\Z")
        records = [json.loads(line) for line in text.splitlines()]
        for record in records:
            self.assertEqual(list(record)[:4], ["time", "level", "source", "message"])
            self.assertRegex(record["time"], r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$")
        self.assertIn((self.server, self.metrics),
                      [(record.get("listen"), record.get("metrics")) for record in records])
        self.assertEqual([record["audit"]["request"]["brains"]["prefix"] for record in records
                          if record["source"] == "audit"], [self.NAME] * 2)
        self.assertIn("grpc", [record["source"] for record in records])
        self.assertTrue(any(r"MHICS_\x1b[2J\n" in record["message"] for record in records))

    def test_a_failure_to_start_is_an_error_record(self) -> None:
        self.configure(BASIC)
        log = self.refusal(BASIC, "--data=other", f"--listen={self.server}", "--log-format=json",
                           status=1)
        records = [json.loads(line) for line in log.splitlines()]
        self.assertEqual(records[-1]["level"], "error")
        self.assertIn(f"cannot listen on {self.server}", records[-1]["message"])
        self.assertEqual(json.loads(self.refusal("seed: x", "MHICS_LOG_FORMAT=json")
                                    .splitlines()[-1])["level"], "error")

    def test_a_level_hides_what_is_below_it_but_no_audit_record(self) -> None:
        for level, warned in ("warning", True), ("error", False):
            self.log_after(self.configure(BASIC))  # Finds a free port.
            server = self.start("server", self.command(
                BASIC, "MHICS_SEEED=1", f"--log-level={level}", f"--listen={self.server}"))
            listing = [MHICS, "brain", "list", "--server", self.server]
            self.until_none(lambda: subprocess.run(listing, text=True, capture_output=True,
                                                   check=False).stderr.splitlines())
            self.mhics("archetype", "apply", str(ARCHETYPE))
            log = self.log_after(server)
            self.assertNotIn("serving on", log)
            self.assertEqual(' warning ignoring the unknown variable "MHICS_SEEED"' in log, warned)
            self.assertIn(' audit {"version":1', log)


class Help(unittest.TestCase):
    def test_every_command_has_examples_whose_flags_it_takes(self) -> None:
        commands: list[tuple[str, ...]] = [()]
        for command in commands:
            text = help_of(*command)
            listed = re.search(r"(?si)\nSubcommands:\n(.*?)\n\n", text)
            commands += [(*command, name)
                         for name in re.findall(r"(?m)^  (\w+)", listed[1] if listed else "")]
            self.assertRegex(text, "Examples?:", command)
            examples = re.findall(rf"mhics {' '.join(command)}(.*)", text.split("Example")[1])
            self.assertTrue(examples, command)
            for word in [] if listed else shlex.split(" ".join(examples)):
                if word.startswith("--"):
                    self.assertRegex(text, rf"(?m)^ {{2,10}}(-\w, *)?{word}\b", command)
        self.assertIn(("brain", "explain"), commands)

    def test_the_version_is_the_projects(self) -> None:
        version = re.findall(r"mhics VERSION (\S+)", Path("CMakeLists.txt").read_text())[0]
        self.assertEqual(subprocess.check_output([MHICS, "--version"], text=True),
                         f"mhics {version}\n")


if __name__ == "__main__":
    unittest.main()
