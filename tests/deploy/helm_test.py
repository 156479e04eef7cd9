"""Gives the Helm chart to a real kube-apiserver, and its container's settings to the real mhics."""

import copy
import http.client
import json
import re
import shlex
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import grpc  # type: ignore[import]
import yaml  # type: ignore[import]

import conda_forge
from control_plane import control_plane, run
from pod import Files, Pod, files_of, only
from postgres import HOST, Postgres
from serving import MHICS, PATIENCE, ProgramTest, Server, code_blocks

CHART = Path("deploy/helm/mhics")
VILLAGER = Path("archetypes/villager.yaml").read_text()
AWKWARD = 'a: "b" #\n---\n{{ fail "run" }} $(POD_NAME) \\ é狼\n'

Values = dict[str, Any]
LEAST: Values = {"image": {"repository": "mhics"}, "archetypes": {"existingConfigMap": "npcs"}}
OPEN = LEAST | {"insecure": True, "serviceMonitor": {"enabled": True}}
TOKENS = OPEN | {"tokens": {"existingSecret": "tokens"}}
SECURE = TOKENS | {"insecure": False, "tls": {"existingSecret": "tls"}}
MUTUAL = SECURE | {"tls": {"existingSecret": "tls", "clientCaSecret": "clients"},
                   "serviceMonitor": {"enabled": True, "clientCertSecret": "clients"}}
CLUSTER = SECURE | {"replicaCount": 3, "cluster": {"existingSecret": "database"},
                    "settings": {"cluster-lease": 20, "cluster-save-interval": 30,
                                 "cluster-grace": 60},
                    "prometheusRule": {"enabled": True}, "dashboards": {"enabled": True}}
TUNED = SECURE | {
    "archetypes": {"files": {"villager.yaml": VILLAGER}},
    "settings": {"memory-budget": "8GiB", "max-resident-npcs": 20_000_000, "save-interval": 0.5,
                 "seed": str(2**64 - 1), "inspector": True, "inspector-host": ["a.test", "b.test"],
                 "backup-dir": "/mnt/backups"},
    "resources": {"limits": {"cpu": 1.5}},
    "extraEnv": [{"name": "MHICS_SNAPSHOT_INTERVAL", "value": "3600"}],
    "extraVolumes": [{"name": "backups", "persistentVolumeClaim": {"claimName": "backups"}}],
    "extraVolumeMounts": [{"name": "backups", "mountPath": "/mnt/backups"}]}
# Names that YAML would take for numbers and booleans, and text that it would take for YAML.
PLACED: Values = CLUSTER | {
    "fullnameOverride": "no",
    "cluster": {"existingSecret": "1", "secretKey": "2", "caSecret": "0"},
    "tls": {"existingSecret": "true", "clientCaSecret": "null"}, "tokens": {"existingSecret": "3"},
    "archetypes": {"files": {"1.yaml": AWKWARD}}, "imagePullSecrets": [{"name": "4"}],
    "serviceMonitor": {"enabled": True, "caKey": "", "tokenKey": "5", "clientCertSecret": "6",
                       "labels": {"release": "7"}},
    "persistence": {"size": "1.5Ti", "storageClass": "8"},
    "service": {"type": "LoadBalancer", "port": 443, "annotations": {"note": AWKWARD}},
    "dashboards": {"enabled": True, "annotations": {"note": AWKWARD}},
    "podAnnotations": {"note": AWKWARD}, "podLabels": {"app.kubernetes.io/name": "x", "y": "9"},
    "podDisruptionBudget": {"maxUnavailable": "34%"}, "nodeSelector": {"ssd": "true"},
    "serviceAccountName": "default", "priorityClassName": "system-cluster-critical",
    "tolerations": [{"key": "games", "operator": "Exists"}], "affinity": {"nodeAffinity": {}},
    "topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "zone", "labelSelector": {},
                                   "whenUnsatisfiable": "ScheduleAnyway"}]}


def setUpModule() -> None:
    conda_forge.put_on_path("kubernetes-helm=4", "kubernetes-client=1.34", "kubernetes-server=1.34",
                            "etcd")


class ChartTest(ProgramTest):
    home: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.home = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def output(self, done: "subprocess.CompletedProcess[str]") -> str:
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def assert_refused(self, done: "subprocess.CompletedProcess[str]", reason: str) -> None:
        self.assertNotEqual(done.returncode, 0, reason)
        self.assertRegex(done.stderr, reason)

    def helm(self, verb: str, values: Values,
             chart: Path = CHART) -> "subprocess.CompletedProcess[str]":
        return run(self.home, "helm", verb, "mhics", chart, "--namespace=game", "--values=-",
                   given=json.dumps(values))

    def render(self, values: Values, chart: Path = CHART) -> list[Any]:
        text = self.output(self.helm("template", values, chart))
        return [each for each in yaml.load_all(text, yaml.CSafeLoader) if each]


class HelmTemplates(ChartTest):
    def test_mistakes_are_refused_by_name(self) -> None:
        mistakes: list[tuple[Values, str]] = [
            ({}, r"(?s)image\.repository.*archetypes\.existingConfigMap.*tls\.existingSecret"),
            (OPEN | {"replicas": 3}, "replicas"),
            (OPEN | {"replicaCount": 3}, "needs cluster.existingSecret"),
            (OPEN | {"insecure": "false"}, "insecure"),
            (OPEN | {"image": {"repository": "mhics:1"}}, "move that to image.tag"),
            (OPEN | {"image": {"repository": "mhics", "tag": 1.10}}, "image.tag"),
            (OPEN | {"settings": {"save-intervall": 5}}, "save-intervall"),
            (OPEN | {"settings": {"memory-budget": "8Gi"}}, "memory-budget"),
            (OPEN | {"settings": {"seed": 2**64 - 1}}, "seed"),
            (OPEN | {"settings": {"cluster": "password=x"}}, "'cluster' not allowed"),
            (OPEN | {"cluster": {"caSecret": "authority"}}, "caSecret needs"),
            (OPEN | {"settings": {"cluster-lease": 5}}, "cluster-lease needs"),
            (CLUSTER | {"settings": {"backup-dir": "/mnt/backups"}}, "back up PostgreSQL"),
            (OPEN | {"cluster": {"existingSecret": "postgresql://db"}}, "cluster.existingSecret"),
            (OPEN | {"archetypes": {"files": {"wolf": VILLAGER}}}, "wolf"),
            (OPEN | {"archetypes": TUNED["archetypes"] | LEAST["archetypes"]}, "either"),
            (OPEN | {"terminationGracePeriodSeconds": 5}, "terminationGracePeriodSeconds"),
            (OPEN | {"fullnameOverride": "a" * 53}, "at most 52"),
            (OPEN | {"tls": {"clientCaSecret": "clients"}}, "needs tls.existingSecret"),
            (LEAST | {"tls": SECURE["tls"]}, "tokens.existingSecret"),
            (LEAST | {"tls": MUTUAL["tls"]}, "tokens.existingSecret"),
            (TOKENS | {"insecure": False}, "tls.existingSecret"),
            (MUTUAL | {"serviceMonitor": {"enabled": True}}, "clientCertSecret")]
        for values, reason in mistakes:
            with self.subTest(reason):
                self.assert_refused(self.helm("template", values), reason)

    def test_every_flag_of_the_server_is_a_setting_or_set_by_the_chart(self) -> None:
        usage = self.run_program(MHICS, "serve", "--help")
        flags = set(re.findall(r"(?m)^ {2,10}--([a-z-]+)", usage))
        schema = json.loads((CHART / "values.schema.json").read_text())
        config = only(self.render(PLACED), "ConfigMap", "no-config")["data"]["mhics.yaml"]
        self.assertEqual(flags, {*schema["properties"]["settings"]["properties"],
                                 *yaml.safe_load(config), "config", "cluster", "cluster-address"})

    def test_a_packaged_chart_has_the_programs_version_and_the_alerts_and_dashboards(self) -> None:
        self.output(run(self.home, "helm", "package", CHART, "--destination", self.folder))
        version = self.run_program(MHICS, "--version").split()[1]
        objects = self.render(CLUSTER, self.folder / f"mhics-{version}.tgz")
        self.assertEqual(only(objects, "PrometheusRule")["spec"],
                         yaml.safe_load(Path("deploy/prometheus/rules.yml").read_text()))
        self.assertEqual(files_of(only(objects, "ConfigMap", "mhics-dashboards")),
                         {f"mhics-{file.name}": file.read_bytes()
                          for file in Path("deploy/grafana/dashboards").iterdir()})
        pod = only(objects, "StatefulSet")["spec"]["template"]["spec"]
        self.assertEqual(pod["containers"][0]["image"], f"mhics:{version}")
        self.assertIn("USER {runAsUser}:{runAsGroup}\n".format(**pod["securityContext"]),
                      Path("deploy/Dockerfile").read_text())

    def test_a_checkout_without_symbolic_links_is_refused(self) -> None:
        chart = self.folder / "chart"
        shutil.copytree(CHART, chart, symlinks=True)
        for link in list((chart / "files").iterdir()):
            target = link.readlink()
            link.unlink()
            link.write_text(str(target))
        for part in "prometheusRule", "dashboards":
            self.assert_refused(self.helm("template", OPEN | {part: {"enabled": True}}, chart),
                                "must be a symbolic link")

    def test_text_stays_text(self) -> None:
        objects = self.render(PLACED)
        for each in (only(objects, "Service", "no"), only(objects, "ConfigMap", "no-dashboards"),
                     only(objects, "StatefulSet")["spec"]["template"]):
            self.assertEqual(each["metadata"]["annotations"]["note"], AWKWARD)
        self.assertEqual(files_of(only(objects, "ConfigMap", "no-archetype-files")),
                         {"1.yaml": AWKWARD.encode()})

    def test_selectors_find_the_pods_and_prometheus_finds_each_once(self) -> None:
        objects = self.render(PLACED)
        stateful_set = only(objects, "StatefulSet")["spec"]
        pod = stateful_set["template"]
        ports = {port["name"]: port["containerPort"]
                 for port in pod["spec"]["containers"][0]["ports"]}
        config = yaml.safe_load(only(objects, "ConfigMap", "no-config")["data"]["mhics.yaml"])
        self.assertEqual((config["listen"], config["metrics"]),
                         (f"0.0.0.0:{ports['grpc']}", f"0.0.0.0:{ports['metrics']}"))
        services = [each for each in objects if each["kind"] == "Service"]
        for selector in (only(objects, "PodDisruptionBudget")["spec"]["selector"]["matchLabels"],
                         *(service["spec"]["selector"] for service in services)):
            self.assertLessEqual(selector.items(), pod["metadata"]["labels"].items())
        monitor = only(objects, "ServiceMonitor")["spec"]
        [nodes] = [each for each in services if monitor["selector"]["matchLabels"].items()
                   <= each["metadata"]["labels"].items()]
        self.assertEqual(nodes["metadata"]["name"], stateful_set["serviceName"])
        self.assertEqual({port["targetPort"]: port["port"] for port in nodes["spec"]["ports"]},
                         ports)
        self.assertIn(monitor["endpoints"][0]["port"],
                      [port["name"] for port in nodes["spec"]["ports"]])

    def test_new_settings_or_archetypes_restart_the_pods_and_scaling_does_not(self) -> None:
        def pod(change: Values) -> Any:
            return only(self.render(PLACED | change), "StatefulSet")["spec"]["template"]

        before = pod({})
        self.assertEqual(pod({"replicaCount": 5}), before)
        self.assertNotEqual(pod({"settings": PLACED["settings"] | {"seed": 1}}), before)
        self.assertNotEqual(pod({"archetypes": {"files": {"1.yaml": VILLAGER}}}), before)


class HelmApiServer(ChartTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.enterClassContext(control_plane(cls.home))
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted"
                  for mode in ("enforce", "warn")}
        made = yaml.safe_dump_all([
            {"apiVersion": "v1", "kind": "Namespace",
             "metadata": {"name": "game", "labels": labels}},
            {"apiVersion": "v1", "kind": "ServiceAccount",
             "metadata": {"name": "default", "namespace": "game"}},
            *yaml.safe_load_all(Path("tests/deploy/monitoring_crds.yaml").read_text())])
        # The new kinds are served a moment after they are made.
        deadline = time.monotonic() + PATIENCE
        for words in "apply --server-side --filename=-", "get servicemonitors,prometheusrules":
            while (done := run(cls.home, "kubectl", *words.split(), given=made)).returncode != 0:
                if time.monotonic() > deadline:
                    raise AssertionError(done.stderr)
                time.sleep(0.5)

    def validate(self, manifests: str) -> "subprocess.CompletedProcess[str]":
        return run(self.home, "kubectl", "apply", "--server-side", "--dry-run=server",
                   "--validate=strict", "--warnings-as-errors", "--namespace=game", "--filename=-",
                   given=manifests)

    def pod_of(self, values: Values) -> Any:
        """As the StatefulSet's controller would make it."""
        template = only(self.render(values), "StatefulSet")["spec"]["template"]
        template["metadata"]["name"] = "mhics-0"
        template["spec"]["volumes"].append(
            {"name": "data", "persistentVolumeClaim": {"claimName": "data-mhics-0"}})
        return template | {"apiVersion": "v1", "kind": "Pod"}

    def test_every_object_passes_strict_validation(self) -> None:
        for values in OPEN, MUTUAL, CLUSTER, TUNED, PLACED:
            with self.subTest(values):
                manifests = self.output(self.helm("template", values))
                self.assertEqual(self.output(self.validate(manifests)).count("serverside-applied"),
                                 len(re.findall("(?m)^kind: ", manifests)))

    def test_a_misspelt_field_is_refused_in_each_kind(self) -> None:
        manifests = self.output(self.helm("template", CLUSTER))
        fields = ["readinessProbe", "publishNotReadyAddresses", "maxUnavailable", "serverName",
                  "alert"]
        for field in fields:
            manifests = manifests.replace(f" {field}:", f" {field}x:")
        done = self.validate(manifests)
        for field in fields:
            self.assert_refused(done, f"{field}x")

    def test_a_restricted_namespace_admits_the_pod_but_not_a_privileged_one(self) -> None:
        for values in TUNED, PLACED:
            pod = self.pod_of(values)
            self.assertIn("pod/mhics-0", self.output(self.validate(json.dumps(pod))))
        privileged = copy.deepcopy(pod)
        privileged["spec"]["containers"][0]["securityContext"] = {"privileged": True}
        del pod["spec"]["securityContext"]["seccompProfile"]  # The baseline level allows this.
        for refused, reason in (privileged, "privileged"), (pod, "seccompProfile"):
            self.assert_refused(self.validate(json.dumps(refused)),
                                f'Forbidden.*violates PodSecurity "restricted.*{reason}')

    def test_the_documented_release_installs_and_a_later_chart_upgrades_it(self) -> None:
        [values] = map(yaml.safe_load, code_blocks("docs/kubernetes.md", "yaml"))
        later = self.folder / "later"
        shutil.copytree(CHART, later)
        (later / "Chart.yaml").write_text(
            re.sub(r"(?m)^(version|appVersion): .*", r"\1: 99.0.0",
                   (CHART / "Chart.yaml").read_text()))
        self.assertIn("mhics.game.svc:7411", self.output(self.helm("install", values)))
        self.addCleanup(run, self.home, "helm", "uninstall", "mhics", "--namespace=game")
        self.output(self.helm("upgrade", values | {"replicaCount": 5, "podLabels": {"a": "b"}},
                              later))
        self.assertRegex(self.output(run(self.home, "kubectl", "get", "statefulset", "mhics",
                                         "--namespace=game", "--output=wide")),
                         r"0/5 .*:99\.0\.0")


class HelmContainer(ChartTest):
    def setUp(self) -> None:
        super().setUp()
        self.existing: dict[str, Files] = {
            "npcs": {"villager.yaml": VILLAGER.encode()},
            "tokens": {f"{role}.token": f"{role}-0123456789abcdef\n".encode()
                       for role in ("game", "read", "admin")},
            "tls": self.certificate("mhics.game.svc"), "clients": self.certificate("client")}

    def certificate(self, name: str) -> Files:
        key, cert = self.folder / "made.key", self.folder / "made.crt"
        self.run_program(*shlex.split(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
            f"-subj /CN={name} -addext subjectAltName=DNS:{name}"), "-keyout", key, "-out", cert)
        return {"tls.key": key.read_bytes(), "tls.crt": cert.read_bytes(),
                "ca.crt": cert.read_bytes()}

    def file(self, name: str, key: str) -> Path:
        path = self.folder / f"{name}-{key}"
        path.write_bytes(self.existing[name][key])
        return path

    def probe(self, server: Server, probe: Any) -> None:
        if "grpc" in probe:
            self.assertEqual(probe["grpc"], {"port": 7411})
            with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
                check = channel.unary_unary("/grpc.health.v1.Health/Check")
                self.assertEqual(check(b"", timeout=PATIENCE), b"\x08\x01")  # SERVING
        else:
            self.assertEqual(probe["tcpSocket"], {"port": 7411})
            socket.create_connection(("127.0.0.1", int(server.address.split(":")[1]))).close()

    def scrape(self, server: Server, endpoint: Any) -> str:
        """As the ServiceMonitor tells Prometheus to."""
        [port] = re.findall(r"metrics on 127\.0\.0\.1:(\d+)", server.log.read_text())
        connection = http.client.HTTPConnection("127.0.0.1", int(port), timeout=PATIENCE)
        self.addCleanup(connection.close)
        connection.connect()
        if endpoint.get("scheme") == "https":
            tls = endpoint["tlsConfig"]
            context = ssl.create_default_context(cafile=self.file(**tls["ca"]["secret"]))
            if "cert" in tls:
                context.load_cert_chain(self.file(**tls["cert"]["secret"]),
                                        self.file(**tls["keySecret"]))
            connection.sock = context.wrap_socket(connection.sock,
                                                  server_hostname=tls["serverName"])
        headers = {}
        if "authorization" in endpoint:
            token = self.file(**endpoint["authorization"]["credentials"]).read_text().strip()
            headers["Authorization"] = f"Bearer {token}"
        connection.request("GET", endpoint["path"], headers=headers)
        return connection.getresponse().read().decode()

    def start(self, values: Values, ordinal: int = 0,
              warnings: Sequence[str] = ()) -> tuple[Pod, Server, str]:
        """Probes and scrapes the server, and also returns its metrics."""
        objects = self.render(values)
        pod = Pod(objects, self.existing, self.folder / f"pod-{ordinal}", ordinal)
        server = pod.start()
        self.addCleanup(server.kill)
        for kind in "startup", "readiness", "liveness":
            self.probe(server, pod.container[f"{kind}Probe"])
        metrics = self.scrape(server, only(objects, "ServiceMonitor")["spec"]["endpoints"][0])
        self.assertIn('archetype="villager"', metrics)
        warned = [line for line in server.log.read_text().splitlines()
                  if json.loads(line)["level"] != "info"]
        self.assertEqual(len(warned), len(warnings), warned)
        for line, warning in zip(warned, warnings):
            self.assertIn(warning, line)
        return pod, server, metrics

    def tls_flags(self, server: Server) -> list[str]:
        return [f"--server={server.address}", "--server-name=mhics.game.svc",
                f"--server-ca-file={self.file('tls', 'ca.crt')}"]

    def test_without_tls_the_probes_ask_for_health_and_need_no_token(self) -> None:
        pod, server, _ = self.start(TOKENS)
        self.assertIn("grpc", pod.container["readinessProbe"])
        self.assertIn("token", self.run_program(MHICS, "brain", "list", "--server", server.address,
                                                status=1))

    def test_mutual_tls_lets_in_only_clients_with_a_certificate(self) -> None:
        pod, server, _ = self.start(MUTUAL)
        command = [MHICS, "backup", "create", *self.tls_flags(server)]
        token = [f"--token-file={self.file('tokens', 'admin.token')}"]
        certificate = [f"--client-cert-file={self.file('clients', 'tls.crt')}",
                       f"--client-key-file={self.file('clients', 'tls.key')}"]
        self.run_program(*command, *token, status=1)
        self.run_program(*command, *certificate, status=1)
        self.run_program(*command, *token, *certificate)
        self.assertTrue(any((pod.root / "var/lib/mhics/backups").iterdir()))

    def test_by_default_it_takes_snapshots_and_keeps_a_bounded_number_of_backups(self) -> None:
        _, server, metrics = self.start(OPEN)
        self.assertIn("\nmhics_snapshot_interval_seconds 21600\n", metrics)
        for _ in range(9):
            self.run_program(MHICS, "backup", "create", "--server", server.address)
        listed = self.run_program(MHICS, "backup", "list", "--json", "--server", server.address)
        self.assertEqual([each["id"] for each in json.loads(listed)["backups"]], [*range(3, 10)])

    def test_settings_arrive_and_a_brain_outlives_a_restart_on_the_volume(self) -> None:
        pod, server, metrics = self.start(TUNED)
        self.assertIn("\nmhics_save_interval_seconds 0.5\n", metrics)
        self.assertIn("\nmhics_snapshot_interval_seconds 3600\n", metrics)
        self.assertEqual(pod.variables["MHICS_FRAME_THREADS"], "2")

        def call(role: str, words: str, **options: Any) -> str:
            return self.run_program(MHICS, *words.split(), *self.tls_flags(server), "--token-file",
                                    self.file("tokens", f"{role}.token"), **options)

        call("game", "play archetypes/villager.yaml", input='{"time": 0, "npcs": [{"id": "anna"}]}')
        self.assertIn("admin", call("read", "backup create", status=1))
        call("admin", "backup create")
        server.stop()
        server.start()
        self.assertIn("anna", call("read", "brain list"))
        self.assertTrue(any((pod.root / "mnt/backups").iterdir()))
        self.assertEqual(pod.written_outside_volumes(), [])

    def with_database(self) -> Values:
        """It has a remote host's name and certificate, at a loopback address."""
        self.existing["authority"] = self.certificate("db.example")
        database = Postgres("fsync=off")
        self.addCleanup(database.close)
        database.use_tls(self.file("authority", "tls.crt"), self.file("authority", "tls.key"))
        conninfo = f"host=db.example hostaddr={HOST} port={database.ports[0]} user=postgres\n"
        self.existing["database"] = {"uri": conninfo.encode()}
        return CLUSTER | {"cluster": {"existingSecret": "database", "caSecret": "authority"}}

    def admin(self, server: Server, words: str, **options: Any) -> str:
        return self.run_program(MHICS, *words.split(), *self.tls_flags(server), "--token-file",
                                self.file("tokens", "admin.token"), **options)

    def play(self, server: Server, time: int, *npcs: str) -> None:
        self.admin(server, "play archetypes/villager.yaml",
                   input=json.dumps({"time": time, "npcs": [{"id": npc} for npc in npcs]}))

    def test_scaling_up_from_one_node_keeps_its_brains(self) -> None:
        """A StatefulSet makes the new pods first, and replaces the old one once they are ready."""
        _, single, _ = self.start(SECURE)
        self.play(single, 100, "anna", "bert")
        cluster = self.with_database()
        _, new, _ = self.start(cluster, 1, ["founds", "standby"])
        self.play(new, 1, "anna", "cleo")
        single.stop()
        self.start(cluster, 0, ["standby", "replaces 1 of", "uploaded"])[1].stop()
        brains = json.loads(self.admin(new, "brain list --json"))["brains"]
        self.assertEqual({brain["id"]: brain["last_time"] for brain in brains},
                         {"anna": 100, "bert": 100, "cleo": 1})
        self.assertRaisesRegex(AssertionError, "give --cluster", self.start, SECURE)

    def test_a_node_joins_by_the_secret_and_a_brain_outlives_its_volume(self) -> None:
        pod, server, _ = self.start(self.with_database(), 0, ["founds", "standby"])
        self.assertIn("--cluster-address=mhics-0.mhics-nodes.game.svc:7411", pod.arguments)
        self.assertNotIn("db.example", " ".join(pod.arguments))
        self.play(server, 0, "anna")
        server.stop()
        self.assertEqual(pod.written_outside_volumes(), [])
        shutil.rmtree(pod.root / "var/lib/mhics/data")
        server.start()
        self.assertIn("anna", self.admin(server, "brain list"))


if __name__ == "__main__":
    unittest.main()
