"""A real server's ports: their addresses, few file descriptors, and what HTTP clients may send."""

import contextlib
import importlib
import resource
import select
import socket
import ssl
import unittest
from pathlib import Path

from logged_server import SENTRY, LoggedServer, LoggedServerTest
from postgres import until
from private_network import enter_private_network
from serving import MHICS, PATIENCE

grpc = importlib.import_module("grpc")  # It has no type stubs.
HTTP2_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])
CROWD = 1100
ROCKSDB_FILES = 512


def connect(server: LoggedServer) -> socket.socket:
    return socket.create_connection(("127.0.0.1", server.metrics_port), PATIENCE)


class Descriptors(LoggedServerTest):
    def setUp(self) -> None:
        super().setUp()
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
        self.crowd = self.enterContext(contextlib.ExitStack())

    def start_limited(self, limits: str) -> LoggedServer:
        # The crowd answers no keepalives.
        return self.start("--client-timeout=3600", f"--backup-dir={self.folder}/backups",
                          wrapper=["prlimit", f"--nofile={limits}"])

    def admitted(self, server: LoggedServer) -> bool:
        """Opens a connection, which stays in the crowd."""
        connection = self.crowd.enter_context(
            socket.create_connection(("127.0.0.1", server.port), PATIENCE))
        try:
            connection.sendall(HTTP2_PREFACE)
            return bool(connection.recv(1))
        except ConnectionError:
            return False

    def test_a_low_soft_limit_is_raised(self) -> None:
        server = self.start_limited("1024:4096")
        self.assertEqual(sum(self.admitted(server) for _ in range(CROWD)), CROWD)

    def test_a_hard_limit_refuses_the_excess_and_leaves_the_store_its_share(self) -> None:
        server = self.start_limited("1024:1024")
        operator = self.enterContext(
            grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]))
        operator.unary_unary("/mhics.v1.AdminService/ListBrains")(b"", timeout=PATIENCE)

        admitted = 1 + sum(self.admitted(server) for _ in range(CROWD))
        server.await_log(f"warning refusing new connections .* leaves room for {admitted};")
        self.assertGreater(admitted, 300)
        self.assertEqual(server.metric("connection_refusals_total"), 1 + CROWD - admitted)
        in_use = len(list(Path(f"/proc/{server.process.pid}/fd").iterdir()))
        self.assertLess(in_use + ROCKSDB_FILES, 1024)
        backup = operator.unary_stream("/mhics.v1.AdminService/CreateBackup")
        self.assertTrue(list(backup(b"", timeout=PATIENCE)))
        self.assertEqual(server.log.read_text().count("refusing"), 1)

        self.crowd.close()
        until(lambda: self.admitted(server), "room for a connection")

    def test_the_store_keeps_no_more_than_half_of_a_low_limit_open(self) -> None:
        for limit, files in (256, 128), (4096, ROCKSDB_FILES):
            store = self.start_limited(f"{limit}:{limit}").log.parent / "data/store"
            self.assertIn(f"max_open_files={files}\n", max(store.glob("OPTIONS-*")).read_text())

    def test_both_ports_accept_again_after_every_descriptor_was_taken(self) -> None:
        server = self.start_limited("1024:1024")
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (3, 1024))
        for port in server.port, server.metrics_port:
            # A thread that is already in accept may have its descriptor.
            for _ in range(20):
                socket.create_connection(("127.0.0.1", port), PATIENCE).close()
            server.await_log(f"cannot accept connections on 127.0.0.1:{port} .*Too many open files")
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (1024, 1024))
        self.run_program(MHICS, "brain", "list", "--server", server.address)
        self.assertEqual(server.metric("open_streams"), 0)


class Addresses(LoggedServerTest):
    def reachable(self, port: int) -> list[str]:
        hosts = []
        for host in "127.0.0.1", "::1":
            with contextlib.suppress(ConnectionRefusedError):
                socket.create_connection((host, port), PATIENCE).close()
                hosts.append(host)
        return hosts

    def test_only_an_ipv6_address_opens_ipv6(self) -> None:
        for host, expected in (("0.0.0.0", ["127.0.0.1"]), ("[::]", ["127.0.0.1", "::1"]),
                               ("[::1]", ["::1"])):
            server = self.start("--insecure", listen=f"{host}:0", metrics=f"{host}:0")
            self.assertEqual(self.reachable(server.port), expected, host)
            self.assertEqual(self.reachable(server.metrics_port), expected, host)
        self.run_program(MHICS, "brain", "list", "--server", server.address)

    def test_client_certificates_alone_do_not_open_a_port_to_other_machines(self) -> None:
        pem, key, token = (self.folder / name for name in ("both.pem", "both.key", "admin.token"))
        self.run_program("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                         "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=prometheus", "-addext",
                         "subjectAltName=DNS:localhost", "-keyout", key, "-out", pem)
        mutual = [f"--tls-cert-file={pem}", f"--tls-key-file={key}", f"--tls-client-ca-file={pem}"]
        self.assertRegex(
            self.run_program(MHICS, "serve", "--data", self.folder / "data", "--archetypes", SENTRY,
                             "--listen=0.0.0.0:0", "--metrics=127.0.0.1:0", *mutual, status=1),
            "needs tokens .* every client certificate would be an admin's")

        token.write_text("0123456789abcdef")
        server = self.start(*mutual, f"--admin-token-file={token}", listen="0.0.0.0:0")
        command = [MHICS, "archetype", "apply", SENTRY, f"--server=localhost:{server.port}",
                   f"--server-ca-file={pem}", f"--client-cert-file={pem}",
                   f"--client-key-file={key}"]
        self.assertIn("needs an admin token", self.run_program(*command, status=1))
        self.run_program(*command, f"--token-file={token}")

        context = ssl.create_default_context(cafile=pem)
        context.load_cert_chain(pem, key)
        with context.wrap_socket(connect(server), server_hostname="localhost",
                                 suppress_ragged_eofs=False) as scraper:
            scraper.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
            self.assertRegex(scraper.makefile("rb").read(), b"^HTTP/1.1 401 ")
        server.await_log('"call":"/metrics","certificate":"CN=prometheus","peer":"127.0.0.1:')


class HttpClients(LoggedServerTest):
    def setUp(self) -> None:
        super().setUp()
        self.server = self.start()

    def reply(self, request: bytes) -> bytes:
        with connect(self.server) as connection:
            connection.sendall(request)
            return connection.makefile("rb").read()

    def test_a_request_may_have_32_kib(self) -> None:
        head = b"GET /metrics HTTP/1.1\r\n" + b"Padding: x\r\n" * 2000 + b"Last: "
        for size, status in (32 << 10, b"200"), ((32 << 10) + 1, b"400"):
            request = head.ljust(size - 4, b"x") + b"\r\n\r\n"
            self.assertEqual(self.reply(request).split()[1], status)

    def test_what_is_not_a_get_request_is_refused(self) -> None:
        self.assertRegex(self.reply(b"\x16\x03\x01\x02\x00"), b"^HTTP/1.1 400 ")
        self.assertRegex(self.reply(b"HEAD / HTTP/1.1\r\n\r\n"), b"(?s)^HTTP/1.1 405 .*\r\n\r\n$")

    def test_paths_and_parameters_are_decoded(self) -> None:
        self.assertRegex(
            self.reply(b"GET /api/%6epc?a&id=a+b%2B%26=%zz%4 HTTP/1.1\r\nHost: localhost\r\n\r\n"),
            rb"(?s)^HTTP/1.1 404 .*a b\+&=%zz%4")

    def test_a_client_that_never_finishes_its_request_is_cut_off(self) -> None:
        with connect(self.server) as connection, contextlib.suppress(ConnectionError):
            connection.sendall(b"GET /")
            for _ in range(1000):
                if select.select([connection], [], [], 0.2)[0]:
                    self.assertEqual(connection.recv(1), b"")
                    return
                connection.sendall(b"x")
            self.fail("the server is still reading")

    def test_the_server_stops_while_clients_hold_every_thread(self) -> None:
        for _ in range(20):
            self.enterContext(connect(self.server)).sendall(b"GET /")
        self.server.process.terminate()
        self.assertEqual(self.server.process.wait(PATIENCE), 0)


if __name__ == "__main__":
    enter_private_network()
    unittest.main()
