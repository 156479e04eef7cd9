"""mhics init, as a user runs it."""

import re
import resource
import signal
import unittest
from pathlib import Path

from serving import MHICS, ProgramTest


class Init(ProgramTest):
    def mhics(self, *arguments: str, status: int = 0) -> str:
        return self.run_program(MHICS, *arguments, status=status, cwd=self.folder)

    def test_every_starting_point_is_a_shipped_file_that_checks_without_warnings(self) -> None:
        listed = self.mhics("init", "--help").split("Starting points:\n")[1].split("\n\n")[0]
        names = re.findall(r"(?m)^  (\w+) ", listed)
        shipped = {file.stem: file for folder in ("archetypes", "archetypes/zone")
                   for file in Path(folder).glob("*.yaml")}
        self.assertCountEqual(names, shipped)
        for name in names:
            self.mhics("init", f"my_{name}.yaml", "--from", name)
            self.assertEqual((self.folder / f"my_{name}.yaml").read_text(),
                             shipped[name].read_text().replace("\nname: ", "\nname: my_"))
        self.assertRegex(self.mhics("check", "."), rf"\A(.*: ok: .* rules\n){{{len(names)}}}\Z")

    def test_the_archetype_is_named_after_the_file(self) -> None:
        for given, name in [("guard", "guard"), ("ogre.yml", "ogre"), ("orc.v2", "orc.v2"),
                            ("null", "null"), ("Bob's #1: 村人", "Bob's #1: 村人")]:
            file = given if given.endswith(".yml") else given + ".yaml"
            self.assertIn(f"Wrote {file}", self.mhics("init", given))
            self.assertIn(f": ok: {name} has", self.mhics("check", file))

    def test_nothing_is_overwritten_even_through_a_link(self) -> None:
        (self.folder / "mine.yaml").write_text("precious")
        (self.folder / "link.yaml").symlink_to("elsewhere")
        for file in "mine.yaml", "mine", "link.yaml":
            self.assertIn("already exists", self.mhics("init", file, status=1))
        self.assertEqual((self.folder / "mine.yaml").read_text(), "precious")
        self.assertFalse((self.folder / "elsewhere").exists())

    def test_the_folder_is_made_unless_a_file_is_in_its_way(self) -> None:
        self.mhics("init", "npcs/guard")
        self.mhics("check", "npcs/guard.yaml")
        self.assertIn("Not a directory", self.mhics("init", "npcs/guard.yaml/wolf", status=1))

    def test_a_refusal_names_its_cause_and_leaves_no_file(self) -> None:
        for arguments, cause in [(["a", "--from", "wolve"], 'did you mean "wolf"'),
                                 (["./"], "is a folder"), ([".yaml"], "hidden file"),
                                 (["two\nlines"], "cannot be an archetype's name")]:
            self.assertIn(cause, self.mhics("init", *arguments, status=1))

        def limit_file_size() -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.assertIn("cannot write a.yaml", self.run_program(
            MHICS, "init", "a", status=1, cwd=self.folder, preexec_fn=limit_file_size))
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
