"""Checks the Dockerfile and compose.yaml without a container engine.

Compose's own parser reads the file. Then each container's command runs with its settings, in a
folder that holds what the container would be given, and with its addresses moved to loopback.
"""

import json
import re
import shutil
import stat
import subprocess
import unittest
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import]

from scrape_test import MHICS, PrometheusTest

DOCKERFILE = Path("deploy/Dockerfile").read_text().replace("\\\n", " ")


def instruction(name: str) -> str:
    """The last one's arguments."""
    return str(re.findall(rf"(?m)^{name} (.*)", DOCKERFILE)[-1])


class Containers(PrometheusTest):
    def setUp(self) -> None:
        super().setUp()
        self.deploy = self.folder / "deploy"
        shutil.copytree("deploy", self.deploy, ignore=shutil.ignore_patterns("secrets"))
        shutil.copytree("archetypes", self.folder / "archetypes")
        subprocess.run([self.deploy / "make_secrets", "brains.example", "192.0.2.7"], check=True,
                       capture_output=True)
        self.compose: Any = yaml.safe_load(subprocess.check_output(
            ["/usr/bin/docker-compose", "--file", self.deploy / "compose.yaml", "config"]))

    def moved(self, service: str, text: str) -> str:
        return re.sub(r"/(etc|run|var)/", rf"{self.folder / service}/\1/", text)

    def mount(self, service: str) -> Path:
        root = self.folder / service
        described = self.compose["services"][service]
        mounts = [volume.split(":")[:2] for volume in described["volumes"]]
        mounts += [(self.compose["secrets"][secret["source"]]["file"],
                    f"/run/secrets/{secret['source']}") for secret in described["secrets"]]
        for source, target in mounts:
            path = root / target.lstrip("/")
            path.parent.mkdir(parents=True, exist_ok=True)
            if source in self.compose["volumes"]:
                path.mkdir()
            elif Path(source).is_dir():
                shutil.copytree(source, path)
            else:
                shutil.copy(source, path)
        return root

    def test_prometheus_scrapes_the_server_over_tls_and_strangers_are_refused(self) -> None:
        root = self.mount("mhics")
        source, target = instruction("COPY").split()
        config = Path(source).read_text()
        self.assertIn("metrics: 0.0.0.0:7412", config)
        Path(f"{root}{target}").write_text(
            re.sub(r"0\.0\.0\.0:\d+", "127.0.0.1:0", self.moved("mhics", config)))
        service = self.compose["services"]["mhics"]
        variables = [instruction("ENV"), *map("=".join, service["environment"].items())]
        inside = ["env", f"PATH={Path(MHICS).parent}",
                  *(self.moved("mhics", variable) for variable in variables)]
        self.start("server", inside + json.loads(instruction("ENTRYPOINT"))
                   + json.loads(instruction("CMD")))
        ready = json.loads(self.logged("server", r"(.*serving on.*)\n"))

        inside.append(f"MHICS_SERVER={ready['listen']}")
        health = [self.moved("mhics", word) for word in service["healthcheck"]["test"][1:]]
        self.assertIn("villager", subprocess.check_output(inside + health, text=True))
        subprocess.run([*inside, "mhics", "backup", "create"], check=True, capture_output=True)
        stranger = subprocess.run([*inside, "MHICS_TOKEN_FILE=", "mhics", "brain", "list"],
                                  text=True, capture_output=True, check=False)
        self.assertNotEqual(stranger.returncode, 0)
        self.assertIn("token", stranger.stderr)

        file = self.mount("prometheus") / "etc/prometheus/prometheus.yml"
        file.write_text(self.moved("prometheus", file.read_text()).replace("15s", "500ms")
                        .replace("mhics:7412", ready["metrics"])
                        .replace("tls_config:", "tls_config:\n      server_name: mhics"))
        self.run_prometheus(file)
        query = 'up{job="mhics"} == 1'
        self.until_none(lambda: [] if self.ask("query", query=query)["result"] else ["down"])
        self.assertTrue(self.ask("rules")["groups"])

    def test_grafana_is_given_the_dashboards_the_data_source_and_a_password(self) -> None:
        root = self.mount("grafana")
        provided = {file.parent.name: yaml.safe_load(file.read_text())
                    for file in root.glob("etc/grafana/provisioning/*/*.yml")}
        dashboards = Path(f"{root}{provided['dashboards']['providers'][0]['options']['path']}")
        self.assertEqual(sorted(file.stem for file in dashboards.iterdir()),
                         ["cluster", "learning", "operations"])
        usual = yaml.safe_load((self.deploy / "grafana/provisioning/datasources/mhics.yml")
                               .read_text())["datasources"][0]
        self.assertEqual(provided["datasources"]["datasources"],
                         [usual | {"url": "http://prometheus:9090", "isDefault": True}])
        variables = self.compose["services"]["grafana"]["environment"]
        self.assertRegex(Path(f"{root}{variables['GF_SECURITY_ADMIN_PASSWORD__FILE']}").read_text(),
                         "^[0-9a-f]{64}$")

    def test_nothing_is_open_by_default(self) -> None:
        ports = [port for service in self.compose["services"].values()
                 for port in service.get("ports", [])]
        self.assertEqual({port.split(":")[0] for port in ports}, {"127.0.0.1"})
        self.assertNotIn("insecure", yaml.safe_load(Path("deploy/docker/mhics.yaml").read_text()))
        self.assertNotIn("INSECURE", DOCKERFILE + str(self.compose))
        self.assertRegex(instruction("USER"), "^[1-9]")
        self.assertEqual(stat.S_IMODE((self.deploy / "secrets").stat().st_mode), 0o700)

    def test_secrets_are_kept_and_the_certificate_has_the_names_asked_for(self) -> None:
        before = {file: file.read_text() for file in self.deploy.glob("secrets/*")}
        subprocess.run([self.deploy / "make_secrets"], check=True, capture_output=True)
        self.assertEqual({file: file.read_text() for file in self.deploy.glob("secrets/*")}, before)
        self.assertIn("DNS:brains.example, IP Address:192.0.2.7", subprocess.check_output(
            ["openssl", "x509", "-text", "-in", self.deploy / "secrets/server.pem"], text=True))

    def test_the_image_is_built_with_the_libraries_of_scripts_setup(self) -> None:
        setup = re.sub(r" #.*", "", Path("scripts/setup").read_text().split(")\nfor argument")[0])
        wanted = set(setup.split("packages=(")[1].split()) - {"ccache", "mold"}
        installed = re.findall(r"--no-install-recommends (.*?)&&", DOCKERFILE)[0]
        self.assertEqual(set(installed.split()), wanted)


if __name__ == "__main__":
    unittest.main()
