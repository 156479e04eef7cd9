"""Runs the commands of docs/protocol.md that need no C++, against a real server."""

import json
import os
import re
import shlex
import sys
import unittest
from pathlib import Path

import conda_forge
from serving import MHICS, ProgramTest, Server, code_blocks

PAGE = "docs/protocol.md"
PAGE_ADDRESS = "127.0.0.1:7411"

SEND_JSON = """
import sys, grpc
from google.protobuf import json_format
from mhics.v1 import decision_pb2_grpc, frame_pb2
stub = decision_pb2_grpc.DecisionServiceStub(grpc.insecure_channel(sys.argv[1]))
request = json_format.Parse(sys.argv[2], frame_pb2.DecideRequest())
print(json_format.MessageToJson(stub.Decide(request)))
"""


def block_with(text: str, language: str = "sh") -> str:
    (block,) = [block for block in code_blocks(PAGE, language) if text in block]
    return block


class PageTest(ProgramTest):
    """Its folder looks like the root of the source tree."""

    def setUp(self) -> None:
        super().setUp()
        for name in "examples", "proto":
            (self.folder / name).symlink_to(Path(name).resolve())

    def run_block(self, text: str, server: Server, status: int = 0) -> str:
        block = block_with(text)
        self.assertIn(PAGE_ADDRESS, block)
        return self.run_program("bash", "-ec", block.replace(PAGE_ADDRESS, server.address),
                                status=status, cwd=self.folder)

    def serve_mages(self) -> Server:
        return self.serve(shlex.split(block_with("mhics serve"))[-1])

    def check_reply(self, reply: str) -> None:
        self.assertEqual(json.loads(reply), json.loads(block_with("merlin", "json")))


class PythonGame(PageTest):
    def setUp(self) -> None:
        super().setUp()
        self.run_program("bash", "-ec", block_with("protoc"), cwd=self.folder)

    def python(self, *arguments: str, status: int = 0) -> str:
        return self.run_program(sys.executable, *arguments, status=status, cwd=self.folder,
                                env={**os.environ, "PYTHONPATH": "stubs"})

    def test_mages_learn_and_their_brains_outlive_the_server(self) -> None:
        server = self.serve_mages()
        shares = [int(share) for share in re.findall(r"(\d+)%", self.run_block("game.py", server))]
        self.assertLess(shares[0], 80, shares)  # Chance is 33.
        self.assertGreater(shares[-1], 90, shares)

        server.kill()
        server.start()
        self.assertRegex(self.run_program(MHICS, "brain", "show", "mage-0", "--server",
                                          server.address), r"\+.* target.kind is imp then frost")
        self.assertRegex(self.python("examples/python/game.py", server.address, "--minutes=2",
                                     "--seed=2"), r" (8[5-9]|9\d|100)%")

    def test_a_server_without_mages_is_reported(self) -> None:
        server = self.serve("archetypes/villager.yaml")
        self.assertRegex(self.run_block("game.py", server, status=1), r'\A.*archetype "mage".*\n\Z')

    def test_the_json_given_to_grpcurl_gets_the_reply_shown(self) -> None:
        words = shlex.split(block_with("grpcurl"))
        self.check_reply(self.python("-c", SEND_JSON, self.serve_mages().address,
                                     words[words.index("-d") + 1]))


class Grpcurl(PageTest):
    def test_the_call_gets_the_reply_shown(self) -> None:
        conda_forge.put_on_path("grpcurl")
        self.check_reply(self.run_block("grpcurl", self.serve_mages()))


if __name__ == "__main__":
    unittest.main()
