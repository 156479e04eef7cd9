"""Checks the files under deploy/ with promtool and with Grafana's own types."""

import json
import os
import re
import runpy
import shutil
import subprocess
import unittest
from pathlib import Path

PROMETHEUS = Path("deploy/prometheus")
GRAFANA = Path("deploy/grafana")


def run(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, check=False)


class PrometheusFiles(unittest.TestCase):
    def test_promtool_accepts_the_configuration(self) -> None:
        checked = run(["promtool", "check", "config", "--lint-fatal", "prometheus.yml"], PROMETHEUS)
        self.assertEqual(checked.returncode, 0, checked.stdout)

    def test_the_rules_pass_their_tests(self) -> None:
        tested = run(["promtool", "test", "rules", "rules_test.yml"], PROMETHEUS)
        self.assertEqual(tested.returncode, 0, tested.stdout)

    def test_every_alert_is_documented_and_tested_both_ways(self) -> None:
        alerts = re.findall(r"- alert: (\w+)", (PROMETHEUS / "rules.yml").read_text())
        tests = (PROMETHEUS / "rules_test.yml").read_text()
        self.assertTrue(alerts)
        for alert in alerts:
            self.assertRegex(tests, rf"alertname: {alert}\n.*\n +exp_alerts:\n +- exp_labels")
            self.assertRegex(tests, rf"alertname: {alert},.*exp_alerts: \[\]")
            self.assertIn(f"`{alert}`", Path("docs/monitoring.md").read_text())


class GrafanaFiles(unittest.TestCase):
    def type_check(self, dashboards: dict[str, str]) -> subprocess.CompletedProcess[str]:
        """Compiles each as a TypeScript literal. The first call downloads the locked packages."""
        sources = Path(__file__).parent / "grafana_schema"
        folder = Path(os.environ["MHICS_NPM_FOLDER"])
        shutil.copytree(sources, folder, dirs_exist_ok=True)
        lock = (sources / "package-lock.json").read_text()
        installed = folder / "node_modules" / "installed-lock.json"
        if not installed.exists() or installed.read_text() != lock:
            npm = run(["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"], folder)
            self.assertEqual(npm.returncode, 0, npm.stdout)
            installed.write_text(lock)
        for name, text in dashboards.items():
            (folder / f"{name}.ts").write_text("import type {DashboardJson} from './schema';\n"
                                               f"export const dashboard: DashboardJson = {text};")
        return run(["node", "node_modules/typescript/bin/tsc", "--noEmit", "--strict", "--lib",
                    "es2020", "--skipLibCheck", *(f"{name}.ts" for name in dashboards)], folder)

    def test_the_dashboards_are_what_their_script_makes(self) -> None:
        made = runpy.run_path(str(GRAFANA / "make_dashboards.py"))["files"]()
        kept = {path.resolve(): path.read_text() for path in GRAFANA.glob("dashboards/*")}
        self.assertTrue(made == kept, "run deploy/grafana/make_dashboards.py")

    def test_the_dashboards_fit_grafanas_types(self) -> None:
        dashboards = {path.stem: path.read_text() for path in GRAFANA.glob("dashboards/*")}
        self.assertEqual(sorted(dashboards), ["cluster", "learning", "operations"])
        checked = self.type_check(dashboards)
        self.assertEqual(checked.returncode, 0, checked.stdout)

    def test_a_misspelling_does_not_fit(self) -> None:
        text = (GRAFANA / "dashboards/learning.json").read_text()
        words = ["graphTooltip", "gridPos", "colorMode", "lineWidth", "legendFormat", "absolute"]
        checked = self.type_check({
            f"misspelt_{word}": text.replace(json.dumps(word), json.dumps(word + "z"), 1)
            for word in words})
        self.assertNotEqual(checked.returncode, 0)
        for word in words:
            self.assertRegex(checked.stdout, rf"misspelt_{word}\.ts.*{word}z")


if __name__ == "__main__":
    unittest.main()
