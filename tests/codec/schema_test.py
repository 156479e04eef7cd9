"""Holds schema/archetype.schema.json against a real validator and against `mhics check`.

Runs in the root of the source tree, with the program's path in MHICS.
"""

import json
import math
import os
import re
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore[import]
import yaml  # type: ignore[import]

SCHEMA = json.loads(Path("schema/archetype.schema.json").read_text(encoding="utf-8"))
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
MANUAL = Path("docs/archetypes.md").read_text(encoding="utf-8")
EXAMPLE = MANUAL.split("```yaml\n")[1].split("```")[0]

# Where each kind of map with fixed keys stands in the manual's example, or is added to it.
PLACES: dict[str, list[Any]] = {
    "archetype": [],
    "long_perception": ["perceptions", "health"],
    "renamed_value": ["perceptions", "post", 2],
    "action": ["actions", "challenge"],
    "motivation": ["motivations", "duty"],
    "rule": ["motivations", "duty", "rules", 0],
    "comparison": ["motivations", "duty", "rules", 2, "when", "health"],
    "pick": ["motivations", "duty", "rules", 2, "pick"],
    "timer": ["timers", "shift"],
    "learning": ["learning"],
    "paper": ["learning", "paper"],
}
MAPS = {name: schema["properties"]
        for name, schema in {"archetype": SCHEMA, **SCHEMA["definitions"]}.items()
        if "properties" in schema}

OGRE = """name: ogre
perceptions: {hp: number}
target_perceptions: {distance: {type: number}, tame: bool}
memory: {angry: bool, phase: {values: [one, two]}}
timers: {rested: {since: slam}}
actions:
  slam: {target: true, timeout: 5, sets: {angry: true}}
  combo: {steps: [slam, slam], requires: {rested: {at_least: 14, below: 60}}}
motivations:
  menace:
    signal: score
    rules:
      - {do: combo, priority: 1, pick: {min: target.distance, among: {target.tame: false}}}
"""


def edited(kind: str, key: str, value: Any) -> Any:
    archetype = yaml.safe_load(EXAMPLE)
    archetype["learning"]["paper"] = {}
    archetype.setdefault("timers", {})["shift"] = {"since": "reset"}
    archetype["target_perceptions"]["reach"] = "number"
    archetype["motivations"]["duty"]["rules"][2]["pick"] = {"min": "target.reach"}
    place = archetype
    for step in PLACES[kind]:
        place = place[step]
    place[key] = value
    return archetype


def faults(texts: list[str]) -> list[str]:
    """What `mhics check` finds wrong with each text; empty if it accepts it."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.yaml") for number in range(len(texts))]
        for file, text in zip(files, texts):
            file.write_text(text, encoding="utf-8")
        run = subprocess.run([os.environ["MHICS"], "check", *map(str, files)],
                             capture_output=True, encoding="utf-8", check=False)
    return ["" if f"{file}: ok: " in run.stdout else
            next(line for line in run.stderr.splitlines() if line.startswith(f"{file}:"))
            for file in files]


def edge_cases() -> Iterator[tuple[str, str, Any]]:
    """Each fixed word, and the numbers at and just past each bound."""
    for kind, properties in MAPS.items():
        for key, schema in properties.items():
            values = [*schema["enum"], "other"] if "enum" in schema and key != "type" else []
            if "maximum" in schema:
                low, high = schema.get("minimum", schema.get("exclusiveMinimum")), schema["maximum"]
                values += [low - 0.5, low, low + 0.5, high, math.nextafter(high, math.inf)]
            for value in values:
                yield kind, key, value


class Schema(unittest.TestCase):
    def test_accepts_every_archetype_of_the_project(self) -> None:
        jsonschema.Draft7Validator.check_schema(SCHEMA)
        files = [file for folder in Path().iterdir() if not folder.name.startswith(("build", "."))
                 for file in folder.rglob("*.yaml")]
        texts = [text for file in files
                 if re.search("^motivations:", text := file.read_text("utf-8"), re.MULTILINE)]
        self.assertGreaterEqual(len(texts), 10)
        for text in [EXAMPLE, OGRE, *texts]:
            VALIDATOR.validate(yaml.safe_load(text))

    def test_rejects_typos(self) -> None:
        typos = [("resources:", "resource:"), ("name: guard", ""), ("night: bool", "night: boool"),
                 ("cuts:", "cut:"), (", cuts: [30, 90]", ""), ("name: barracks", "nmae: barracks"),
                 ("cooldown:", "cooldwn:"), ("commit: 4", "commit: 4s"), ("commit: 4", "commit:4"),
                 ("uses: [voice]", "uses: voice"), ("target: true", "target: ture"),
                 ("signal: need", "signal: needs"), ("signal: need", ""), ("do: rest", "to: rest"),
                 ("{not: low}", "{no: low}"), ("- {target.citizen: true}", "-"),
                 ("mode: discover", "mode: discovery")]
        texts = [EXAMPLE.replace(right, wrong, 1) for right, wrong in typos]
        self.assert_both_reject(typos, texts)

    def test_rejects_mistakes_in_memory_timers_steps_and_picks(self) -> None:
        self.assertEqual(faults([OGRE]), [""])
        typos = [("hp: number", "hp: numbr"), ("angry: bool", "angry: number"),
                 ("{values: [one, two]}", "{bands: [one, two], cuts: [1]}"),
                 ("{values: [one, two]}", "{type: number}"), ("{since: slam}", "{}"),
                 ("{since: slam}", "slam"), ("[slam, slam]", "slam"),
                 ("{angry: true}", "{angry: [true]}"), ("{at_least: 14, below: 60}", "{}"),
                 ("at_least: 14", "at_least: long"), ("min: target.distance, ", ""),
                 ("min: target.", "min: "), ("among:", "max: target.distance, among:"),
                 ("target.tame: false", "angry: false")]
        self.assert_both_reject(typos, [OGRE.replace(right, wrong, 1) for right, wrong in typos])

    def test_only_a_file_that_extends_another_may_be_partial(self) -> None:
        parts: list[dict[str, Any]] = [
            {}, {"motivations": {"menace": {"personality": 2}}},
            {"actions": {"slam": {"timeout": 9}}}, {"timers": {"rested": {"was": "a"}}},
            {"perceptions": {"hp": {"was": "health"}}}]
        for part in parts:
            self.assertTrue(VALIDATOR.is_valid({"name": "chief", "extends": "ogre", **part}), part)
            self.assertFalse(VALIDATOR.is_valid({"name": "chief", **part}), part)
        self.assertFalse(VALIDATOR.is_valid({"extends": "ogre"}))
        self.assertFalse(VALIDATOR.is_valid(
            {"name": "chief", "extends": "ogre", "actions": {"slam": {"timout": 9}}}))

    def assert_both_reject(self, typos: list[tuple[str, str]], texts: list[str]) -> None:
        for typo, text, fault in zip(typos, texts, faults(texts)):
            self.assertFalse(VALIDATOR.is_valid(yaml.safe_load(text)), typo)
            self.assertTrue(fault, typo)

    def test_lists_and_describes_exactly_the_keys_that_the_reader_knows(self) -> None:
        self.assertCountEqual(MAPS, PLACES)
        texts = [json.dumps(edited(kind, "unheard_of", 1)) for kind in MAPS]
        for (kind, properties), fault in zip(MAPS.items(), faults(texts)):
            known = fault.partition("The keys here are: ")[2].rstrip(".").split(", ")
            self.assertCountEqual(properties, known, kind)
            for key, schema in properties.items():
                self.assertTrue(schema.get("description"), key)

    def test_agrees_with_the_reader_on_words_and_ranges(self) -> None:
        cases = list(edge_cases())
        archetypes = [edited(*case) for case in cases]
        for case, archetype, fault in zip(cases, archetypes,
                                          faults([json.dumps(each) for each in archetypes])):
            self.assertEqual(VALIDATOR.is_valid(archetype), not fault, (case, fault))


if __name__ == "__main__":
    unittest.main()
