"""The source tree keeps to the layout that docs/architecture.md draws."""

import graphlib
import re
import unittest
from collections import Counter, defaultdict
from pathlib import Path

# What each of the product's top folders may include, besides the generated messages.
LAYERS: dict[str, set[str]] = {
    "engine": set(),
    "codec": {"engine"},
    "storage": {"codec/util"},
    "client": {"engine", "codec"},
    "server": {"engine", "codec", "storage"},
    "tools": {"engine", "codec", "storage", "client", "server"},
}
WITHOUT_PRODUCT_CODE = {"archetypes", "cmake", "deploy", "docs", "examples", "proto", "schema",
                        "scripts", "tests"}
# The folders whose headers only some others may include. A stored brain is the engine's state.
INTERNALS = {
    "engine/internal": ("engine", "codec/stored"),
    "codec/stored": ("codec",),
    "codec/yaml": ("codec",),
    "client": ("client",),
}
OPEN_TO_TOOLS = ("client/client.h", "client/credentials.h", "client/transport")
MOST_SOURCES = 30

SOURCES = sorted(file for layer in LAYERS for file in Path(layer).rglob("*")
                 if file.suffix in (".cc", ".h"))


def within(file: Path, *folders: str) -> bool:
    return any(file.is_relative_to(folder) for folder in folders)


def includes(file: Path) -> list[Path]:
    names = re.findall(r'(?m)^#include "mhics/(?!v1/)(.+)"', file.read_text("utf-8"))
    return [Path("client" if name.startswith("capi/") else "", name) for name in names]


EDGES = [(file, header) for file in SOURCES for header in includes(file)]


class Layout(unittest.TestCase):
    def test_the_top_folders_are_the_known_ones_and_the_docs_name_every_library(self) -> None:
        tops = {path.name for path in Path().iterdir()
                if not path.name.startswith((".", "build", "crossfire-", "openarena-"))
                and any(file.is_file() for file in path.rglob("*"))}
        self.assertEqual(tops, set(LAYERS) | WITHOUT_PRODUCT_CODE)
        page = Path("docs/architecture.md").read_text("utf-8")
        libraries = {file.parent for layer in LAYERS
                     for file in Path(layer).rglob("CMakeLists.txt")} - {Path("tools")}
        self.assertEqual([folder for folder in libraries if f"`{folder}/`" not in page], [])

    def test_a_layer_includes_only_those_below_it(self) -> None:
        self.assertGreater(len(EDGES), 1000)
        self.assertEqual([(file, header) for file, header in EDGES
                          if not within(header, file.parts[0], *LAYERS[file.parts[0]])], [])

    def test_no_layer_uses_anothers_internals(self) -> None:
        self.assertEqual([(file, header) for file, header in EDGES
                          for folder, users in INTERNALS.items()
                          if within(header, folder) and not within(file, *users)
                          and not within(header, *OPEN_TO_TOOLS)], [])

    def test_no_folders_include_each_other(self) -> None:
        graph: dict[Path, set[Path]] = defaultdict(set)
        for file, header in EDGES:
            for depth, (ours, theirs) in enumerate(zip(file.parent.parts, header.parent.parts)):
                if ours != theirs:
                    parent = Path(*file.parts[:depth])
                    graph[parent / ours].add(parent / theirs)
                    break
        graphlib.TopologicalSorter(graph).prepare()  # Names the folders of a cycle.
        # These two only put their folders together.
        self.assertEqual([(file, header) for file, header in EDGES
                          for top in ("server", "tools/cli")
                          if header.parent == Path(top) != file.parent and within(file, top)], [])

    def test_no_folder_is_crowded(self) -> None:
        counts = Counter(file.parent for file in SOURCES)
        self.assertEqual({folder: n for folder, n in counts.items() if n > MOST_SOURCES}, {})

    def test_the_engine_has_no_io_clock_or_threads(self) -> None:
        impure = r"#include <(chrono|ctime|cstdio|filesystem|[fio]*stream|mutex|thread|g\w+/.*)>"
        self.assertEqual([file for file in SOURCES if within(file, "engine")
                          and re.search(impure, file.read_text("utf-8"))], [])

    def test_every_mutex_is_one_that_clang_can_check(self) -> None:
        self.assertEqual([file for file in SOURCES if not within(file, "codec/util")
                          and re.search(r"std::\w*mutex\b", file.read_text("utf-8"))], [])


class Docs(unittest.TestCase):
    def test_every_link_leads_to_a_file_and_a_heading_and_the_readme_lists_every_page(self) -> None:
        def anchors(page: Path) -> set[str]:
            return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
                    for heading in re.findall(r"(?m)^#+ (.+)", page.read_text("utf-8"))}

        pages = sorted(Path("docs").glob("*.md"))
        links = [(page, page.parent / file if file else page, anchor)
                 for page in [*pages, *Path().glob("*.md")] for file, anchor in
                 re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))]
        self.assertEqual([(str(page), f"{file}#{anchor}") for page, file, anchor in links
                          if not file.exists() or (anchor and anchor not in anchors(file))], [])
        listed = {file for page, file, _ in links if page.name == "README.md"}
        self.assertEqual([page for page in pages if page not in listed], [])


if __name__ == "__main__":
    unittest.main()
