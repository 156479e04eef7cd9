"""Scrapes a real server, directly and with a real Prometheus. All of it stays on loopback."""

import json
import math
import os
import re
import shutil
import string
import subprocess
import tempfile
import time
import unittest
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

from postgres import Postgres

MHICS = os.environ["MHICS"]
PATIENCE = 180  # Seconds. Only a failing test waits it out.
SOLDIER = Path("archetypes/soldier.yaml").read_text() + "\nlearning: {control_group: 0.5}\n"
OGRE = """name: ogre
resources: [arms]
perceptions: {angry: bool}
actions: {swing: {uses: [arms]}, rest: {uses: [arms]}}
motivations: {fight: {signal: score, rules: [{do: swing, priority: 1}, {do: rest}]}}
difficulty: {target: 0.25}
"""
GRAFANA_VARIABLES = {"archetype": ".+", "instance": ".+", "window": "3s", "__rate_interval": "3s"}


def get(url: str, headers: dict[str, str] | None = None) -> str:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request = urllib.request.Request(url, headers=headers or {})
    with opener.open(request, timeout=PATIENCE) as response:
        return str(response.read().decode())


class ServerTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, name: str, command: list[str]) -> "subprocess.Popen[bytes]":
        with (self.folder / f"{name}.log").open("wb") as log:
            process = self.enterContext(subprocess.Popen(command, stdout=log, stderr=log))
        self.addCleanup(process.kill)
        return process

    def until_none(self, complaints: Callable[[], list[str]]) -> None:
        deadline = time.monotonic() + PATIENCE
        while left := complaints():
            if time.monotonic() > deadline:
                self.fail("\n".join(left))
            time.sleep(0.2)

    def logged(self, name: str, pattern: str) -> str:
        log = self.folder / f"{name}.log"
        self.until_none(lambda: [] if re.search(pattern, log.read_text()) else [log.read_text()])
        return str(re.findall(pattern, log.read_text())[0])

    def serve(self, archetype: str, *flags: str) -> None:
        self.archetype = self.folder / "archetype.yaml"
        self.archetype.write_text(archetype)
        self.start("server", [MHICS, "serve", "--data", str(self.folder / "data"), "--archetypes",
                              str(self.archetype), "--listen", "127.0.0.1:0", "--metrics",
                              "127.0.0.1:0", *flags])
        self.metrics = self.logged("server", r"with metrics on ([\d.:]+\d)\D")
        self.server = self.logged("server", r"serving on (\S+) ")

    def mhics(self, *arguments: str) -> str:
        return subprocess.run([MHICS, *arguments, "--server", self.server], check=True, text=True,
                              stdout=subprocess.PIPE, timeout=PATIENCE).stdout

    def play_ogres(self) -> None:
        """One is watched for eight frames, and agrees in six. Another wins one of four fights."""
        path = self.folder / "ogre.yaml"
        path.write_text(OGRE)
        self.mhics("archetype", "apply", str(path))
        frames = [{"time": t, "npcs": [
            {"id": "watched", "did": [{"action": "swing" if t < 6 else "rest"}]},
            {"id": "boss"} | ({"outcome": "won" if t == 1 else "lost"} if t % 2 else {})]}
            for t in range(8)]
        subprocess.run([MHICS, "play", str(path), "--server", self.server], check=True, text=True,
                       input="\n".join(map(json.dumps, frames)), stdout=subprocess.DEVNULL,
                       timeout=PATIENCE)

    def scrape(self) -> dict[str, float]:
        page = get(f"http://{self.metrics}/metrics")
        subprocess.run(["promtool", "check", "metrics"], input=page.encode(), check=True)
        samples = (line.rsplit(" ", 1) for line in page.split("\n") if line.startswith("mhics_"))
        return {series: float(value) for series, value in samples}


def total(samples: dict[str, float], name: str, label: str = "") -> float:
    return sum(value for series, value in samples.items()
               if series.split("{")[0] == name and label in series)


class Metrics(ServerTest):
    def test_series_start_at_zero_and_then_count_a_match(self) -> None:
        self.serve(SOLDIER, "--save-interval", "0.2")
        before = self.scrape()
        self.assertEqual({s for s, value in before.items() if "_total" in s and value != 0}, set())
        manual = Path("docs/monitoring.md").read_text()
        for series in before:
            self.assertIn("`" + re.sub(r"(_bucket|_sum|_count)?({.*)?$", "", series, 1) + "`",
                          manual)

        self.mhics("arena", "--hours", "0.1", "--id-prefix", "squad")
        self.mhics("snapshot", "create", "first")
        after = self.scrape()
        self.assertEqual(before.keys(), after.keys())
        ids = re.findall(r"squad-1-\d+", self.mhics("brain", "list"))
        controls = sum("control group" in self.mhics("brain", "show", npc) for npc in ids)
        for group, npcs in ("control", controls), ("learning", len(ids) - controls):
            self.assertGreater(npcs, 0)
            self.assertAlmostEqual(total(after, "mhics_npc_game_seconds_total", group),
                                   360 * npcs, delta=npcs)
            for name in "reward_gained", "reward_lost", "action_starts", "action_switches":
                self.assertGreater(total(after, f"mhics_{name}_total", group), 0, name)
        self.assertGreater(total(after, "mhics_rules_made_total", "learning"), 0)
        self.assertEqual(total(after, "mhics_rules_made_total", "control"), 0)
        self.assertAlmostEqual(total(after, "mhics_rules_per_npc", "control"),
                               SOLDIER.count("- {when"))
        self.assertGreater(after["mhics_store_size_bytes"], before["mhics_store_size_bytes"])
        self.assertEqual(after["mhics_snapshots_total"], 1)
        self.assertGreater(after["mhics_last_snapshot_timestamp_seconds"], 0)
        age = "mhics_oldest_unsaved_change_age_seconds"
        self.until_none(lambda: [age] if self.scrape()[age] != 0 else [])

        # A patch that shifts every action's position leaves each count with its name.
        self.archetype.write_text(SOLDIER.replace("actions:", "actions:\n  duck: {uses: [legs]}"))
        self.mhics("archetype", "apply", str(self.archetype))
        patched = self.scrape()
        for series, value in patched.items():
            if "archetype=" in series:
                self.assertEqual(value, 0 if '"duck"' in series else after[series], series)
        self.assertEqual(len(patched), len(after) + 4)

    def test_imitation_and_difficulty_are_counted(self) -> None:
        self.serve(SOLDIER)
        self.play_ogres()
        samples = self.scrape()
        for name, expected in dict(watched_frames_total=8, agreed_frames_total=6,
                                   encounters_won_total=1, encounters_lost_total=3,
                                   difficulty_target_ratio=0.25).items():
            self.assertEqual(total(samples, f"mhics_{name}"), expected, name)

    def test_a_new_archetype_has_series_at_once_and_its_names_stay_text(self) -> None:
        self.serve(SOLDIER)
        name = json.dumps('o"gre\\} 1')
        self.archetype.write_text(SOLDIER.replace("name: soldier", f"name: {name}"))
        self.mhics("archetype", "apply", str(self.archetype))
        self.assertEqual(
            self.scrape()[f'mhics_npc_frames_total{{archetype={name},group="control"}}'], 0)


class PrometheusTest(ServerTest):
    def run_prometheus(self, config: Path) -> None:
        self.start("prometheus", ["prometheus", f"--config.file={config}",
                                  f"--storage.tsdb.path={self.folder}/tsdb",
                                  "--web.listen-address=127.0.0.1:0"])
        self.prometheus = self.logged("prometheus", r'"Listening on" address=(\S+)\s')
        self.logged("prometheus", "ready to receive web requests")

    def ask(self, path: str, **parameters: Any) -> Any:
        url = f"http://{self.prometheus}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
        try:
            return json.loads(get(url))["data"]
        except urllib.error.HTTPError as error:
            self.fail(f"{parameters}: {error.read().decode()}")


class RealPrometheus(PrometheusTest):
    def start_prometheus(self, uncomment: bool = False) -> None:
        config = Path("deploy/prometheus/prometheus.yml").read_text()
        self.assertEqual(config.count("127.0.0.1:7412"), 1)
        if uncomment:
            config = re.sub(r"(?m)^    # (?!For )", "    ", config)
        (self.folder / "prometheus.yml").write_text(
            config.replace("127.0.0.1:7412", self.metrics).replace("15s", "500ms"))
        shutil.copy("deploy/prometheus/rules.yml", self.folder)
        self.run_prometheus(self.folder / "prometheus.yml")

    def test_the_commented_lines_scrape_a_server_with_tls_and_tokens(self) -> None:
        recipe = re.findall(r"(?s)```sh\n(.*?)```", Path("docs/access.md").read_text())[0]
        subprocess.run(["bash", "-ec", recipe], cwd=self.folder, check=True)
        secrets = self.folder / "secrets"
        self.serve(SOLDIER, f"--tls-cert-file={secrets}/server.pem",
                   f"--tls-key-file={secrets}/server.key",
                   f"--read-token-file={secrets}/read.token")
        self.start_prometheus(uncomment=True)
        query = "mhics_tls_certificate_expiry_timestamp_seconds > time() + 364 * 86400"
        self.until_none(lambda: [] if self.ask("query", query=query)["result"] else ["down"])

    def test_every_dashboard_query_has_finite_data(self) -> None:
        queries = []
        for path in Path("deploy/grafana/dashboards").glob("*.json"):
            for panel in json.loads(path.read_text())["panels"]:
                for target in panel["targets"]:
                    queries.append(string.Template(target["expr"]).substitute(GRAFANA_VARIABLES))
        self.assertGreater(len(queries), 30)

        # A node of a cluster has every series that a single server has.
        database = Postgres("fsync=off")
        self.addCleanup(database.close)
        self.serve(SOLDIER, "--cluster", database.conninfo())
        for series in self.scrape():
            if series.startswith("mhics_cluster_"):
                self.assertIn(f"`{series}`", Path("docs/monitoring.md").read_text())
        began = time.time()
        self.start_prometheus()
        self.until_none(lambda: [] if self.ask("query", query="up == 1")["result"] else ["down"])
        match = self.start("arena", [MHICS, "arena", "--hours", "100", "--id-prefix", "squad",
                                     "--server", self.server])
        self.until_none(lambda: [] if self.scrape()["mhics_frames_total"] else ["no frames"])
        self.mhics("snapshot", "create", "first")

        def unanswered() -> list[str]:
            self.assertIsNone(match.poll(), (self.folder / "arena.log").read_text())
            self.play_ogres()
            queries_left[:] = [q for q in queries_left if not self.ask("query", query=q)["result"]]
            return queries_left

        queries_left = list(queries)
        self.until_none(unanswered)

        # Nor may the idle times before and after the match give NaN or infinity.
        match.kill()
        idle = "rate(mhics_frames_total[3s]) == 0"
        self.until_none(lambda: [] if self.ask("query", query=idle)["result"] else ["still busy"])
        for query in queries:
            found = self.ask("query_range", query=query, start=began, end=time.time(), step=0.1)
            values = [float(value) for series in found["result"] for _, value in series["values"]]
            self.assertTrue(values and all(map(math.isfinite, values)), query)

        # The rules' own tests make their series up, so a misspelt name would pass there.
        served = set(self.ask("label/__name__/values"))
        rules = [rule for group in self.ask("rules")["groups"] for rule in group["rules"]]
        self.assertTrue(rules)
        for rule in rules:
            self.assertNotEqual(rule["health"], "err", rule)
            self.assertLessEqual(set(re.findall(r"(?<!:)\bmhics_\w+", rule["query"])), served)


if __name__ == "__main__":
    unittest.main()
