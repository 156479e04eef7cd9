"""One name, or a list, that leads to several real servers, of which the first are of no use."""

import signal
import socket
import unittest

from c_game import Game
from logged_server import LoggedServer, LoggedServerTest
from private_network import enter_private_network
from serving import MHICS

HOSTS = "".join(f"127.0.0.{number} nodes.test\n" for number in (2, 3, 4))
NAME = "nodes.test:7411"


class Failover(LoggedServerTest):
    def nodes(self, *flags: str) -> list[LoggedServer]:
        """In the order in which the name leads to them."""
        found = socket.getaddrinfo("nodes.test", 7411, type=socket.SOCK_STREAM)
        self.assertEqual(len(found), 3)
        return [self.start(*flags, listen=f"{entry[4][0]}:7411") for entry in found]

    def two_paused(self, *flags: str) -> list[LoggedServer]:
        nodes = self.nodes(*flags)
        for node in nodes[:2]:
            node.process.send_signal(signal.SIGSTOP)
        return nodes

    def test_every_client_passes_paused_nodes_within_its_first_round(self) -> None:
        nodes = self.two_paused()
        for addresses in [NAME], [node.address for node in nodes]:
            with Game(take_over=1) as game:
                game.start(*addresses)
                self.assertTrue(game.decide(), game.lines)
        with Game(take_over=1, timeout_ms=10_000) as game:
            game.connect(NAME)
            self.assertTrue(game.decide())
        self.assertEqual(nodes[2].metric("npc_frames_total"), 3)
        self.assertIn("sam", self.run_program(MHICS, "brain", "list", "--server", NAME))

    def test_a_node_that_refuses_the_stream_is_passed_too(self) -> None:
        nodes = self.nodes("--max-streams=1")
        for node in nodes:
            game = self.enterContext(Game())
            game.start(NAME)
            self.assertTrue(game.decide(), game.lines)
            self.assertEqual(node.metric("npc_frames_total"), 1)

    def test_the_certificate_is_checked_against_the_name(self) -> None:
        pem, key = self.folder / "server.pem", self.folder / "server.key"
        self.run_program("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                         "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=mhics", "-addext",
                         "subjectAltName=DNS:nodes.test", "-keyout", key, "-out", pem)
        nodes = self.two_paused(f"--tls-cert-file={pem}", f"--tls-key-file={key}")
        command = [MHICS, "brain", "list", f"--server-ca-file={pem}", "--server"]
        self.run_program(*command, NAME)
        self.assertIn("is not for", self.run_program(*command, nodes[2].address, status=1))

    def test_a_name_that_leads_nowhere_is_named(self) -> None:
        fault = "nowhere.test:7411: cannot look its name up"
        self.assertIn(fault, self.run_program(MHICS, "brain", "list", "--server=nowhere.test:7411",
                                              status=1))
        with Game() as game, self.assertRaisesRegex(AssertionError, fault):
            game.connect("nowhere.test:7411")


if __name__ == "__main__":
    enter_private_network(HOSTS)
    unittest.main()
