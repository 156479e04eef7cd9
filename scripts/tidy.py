"""Runs clang-tidy on the given files, named from the project's root. scripts/lint calls it.

Nearly all of clang-tidy's time goes on library headers, so the sources of a folder are joined and
read together. A source that a joined run finds fault with is read again alone, and only that run
counts. Clean sources are remembered by content in the user's cache folder.
"""

import concurrent.futures
import dataclasses
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

CLANG_TIDY = "clang-tidy-16"
BUILD = Path("build")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mhics" / "clang-tidy"
MAX_BATCH = 48

PROJECT_INCLUDE = re.compile(r'^#include "(?:mhics/)?([^"]+)"', re.MULTILINE)
FINDING = re.compile(r"^(.+?):(\d+):\d+: (?:fatal error|error|warning): .*$", re.MULTILINE)
# In formatted code, what a namespace holds starts in the first column.
DEFINITION = re.compile(
    r"^(?:(?:class|struct|enum class|enum) (\w+)(?![\w:])"
    r"|(?!namespace)[a-zA-Z][^(={\n]*[ *&](\w+)(?:\(| =|\{|\[|;))", re.MULTILINE)


@functools.cache
def compiler_flags() -> list[str]:
    """One set that suits every source: all the build's include paths, macros and warnings."""
    flags: dict[str, list[str]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        for word, following in zip(words, words[1:]):
            if word == "-isystem":
                flags.setdefault(following, [word, following])
            elif word.startswith(("-I", "-D", "-W", "-std=")) and word != "-DNDEBUG":
                flags.setdefault(word.partition("=")[0], [word])
    return [word for key in sorted(flags) for word in flags[key]]


@functools.cache
def read(file: Path) -> str:
    return file.read_text(encoding="utf-8")


@functools.cache
def inputs(source: Path) -> list[Path]:
    """The source and the project's headers, written or generated, that it includes at any depth."""
    found = [source]
    for file in found:
        for name in PROJECT_INCLUDE.findall(read(file)):
            for header in (Path(name), file.parent / name, "client" / Path(name),
                           BUILD / "generated" / "mhics" / name):
                if header not in found and header.is_file():
                    found.append(header)
    return found


@functools.cache
def environment() -> bytes:
    """Whatever else could change a verdict: the checks, the flags, the tool and the libraries."""
    packages = Path("/var/lib/dpkg/status")
    parts = [read(Path(".clang-tidy")), read(Path(__file__)),
             " ".join(compiler_flags()).replace(str(Path.cwd()), ""),
             subprocess.check_output([CLANG_TIDY, "--version"], text=True),
             read(packages) if packages.is_file() else ""]
    return hashlib.sha256(json.dumps(parts).encode()).digest()


def clean_marker(source: Path) -> Path:
    contents = json.dumps([(str(file), read(file)) for file in inputs(source)])
    return CACHE / hashlib.sha256(environment() + contents.encode()).hexdigest()


def remember_clean(source: Path) -> None:
    try:
        CACHE.mkdir(parents=True, exist_ok=True)
        clean_marker(source).touch()
    except OSError as error:
        print(f"cannot remember that {source} is clean: {error}", file=sys.stderr)


def sources_for(files: list[Path]) -> list[Path]:
    """A header is checked through a source that includes it."""
    sources = [file for file in files if file.suffix == ".cc"]
    for header in files:
        if not any(header in inputs(source) for source in sources):
            nearby = [header.with_suffix(".cc"), *sorted(header.parent.glob("*.cc"))]
            users = (file for file in nearby if file.is_file() and header in inputs(file))
            sources.append(next(users, header))
    return sources


@dataclasses.dataclass
class Batch:
    group: str
    sources: list[Path] = dataclasses.field(default_factory=list)
    names: set[str] = dataclasses.field(default_factory=set)


def group_of(source: Path) -> str:
    """Its top folder or tool; or its own, if it is a project apart with headers from there."""
    if source.suffix != ".cc":
        return str(source)
    apart = any((source.parent / name).is_file() for name in PROJECT_INCLUDE.findall(read(source)))
    top = source.parts[:2] if source.parts[0] == "tools" else source.parts[:1]
    return str(source.parent) if apart else "/".join(top)


def make_batches(sources: list[Path]) -> list[list[Path]]:
    """Joins the sources of a group, but keeps apart sources that seem to define the same name."""
    batches: list[Batch] = []
    for source in sorted(sources):
        group = group_of(source)
        names = {"".join(groups) for groups in DEFINITION.findall(read(source))}
        names |= {"main"} if "BENCHMARK_MAIN" in read(source) else set()
        batch = next((batch for batch in batches if batch.group == group
                      and len(batch.sources) < MAX_BATCH and not batch.names & names), None)
        if batch is None:
            batch = Batch(group)
            batches.append(batch)
        batch.sources.append(source)
        batch.names |= names
    return sorted((batch.sources for batch in batches), key=len, reverse=True)


def run_clang_tidy(file: Path, folder: Path) -> subprocess.CompletedProcess[str]:
    language = "c++" if file.suffix == ".cc" else "c++-header"
    return subprocess.run(
        [CLANG_TIDY, "--quiet", "--config-file=.clang-tidy", str(file), "--", "-x", language,
         *compiler_flags(), "-iquote", str(folder), "-Wno-error", "-fno-caret-diagnostics"],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def check_together(sources: list[Path]) -> list[list[Path]]:
    """Remembers the sources that are clean, and returns the batches that are still in doubt."""
    texts = [read(source).removesuffix("\n") + "\n" for source in sources]
    owners = [source for source, text in zip(sources, texts) for _ in range(text.count("\n"))]
    with tempfile.TemporaryDirectory() as folder:
        joined = Path(folder) / "joined.cc"
        joined.write_text("".join(texts), encoding="utf-8")
        result = run_clang_tidy(joined, sources[0].parent)

    suspects: set[Path] = set()
    for file, line in FINDING.findall(result.stdout):
        if Path(file) == joined:
            suspects.add(owners[int(line) - 1])
        else:
            header = Path(os.path.relpath(Path(file).resolve()))
            suspects.update([source for source in sources if header in inputs(source)] or sources)
    if result.returncode != 0 and (result.returncode < 0 or not suspects):
        suspects.update(sources)

    doubtful = [[source] for source in sorted(suspects)]
    others = [source for source in sources if source not in suspects]
    # Code that does not compile is not checked in full.
    if others and "[clang-diagnostic-error]" in result.stdout:
        return [others, *doubtful]
    for source in others:
        remember_clean(source)
    return doubtful


def check(sources: list[Path]) -> tuple[list[list[Path]], str]:
    """Returns the batches to check next, and a report of faults if there are any."""
    if len(sources) > 1:
        return check_together(sources), ""
    result = run_clang_tidy(sources[0], sources[0].parent)
    if result.returncode != 0:
        return [], result.stdout or f"{sources[0]}: clang-tidy ended with {result.returncode}\n"
    remember_clean(sources[0])
    return [], ""


def main() -> int:
    sources = sources_for([Path(argument) for argument in sys.argv[1:]])
    stale = [source for source in sources if not clean_marker(source).exists()]
    print(f"{len(stale)} of {len(sources)} sources are not known to be clean", flush=True)
    jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0)))
    failed = False
    with concurrent.futures.ThreadPoolExecutor(jobs) as pool:
        running = {pool.submit(check, batch) for batch in make_batches(stale)}
        while running:
            done, running = concurrent.futures.wait(running, return_when="FIRST_COMPLETED")
            for future in done:
                batches, report = future.result()
                running |= {pool.submit(check, batch) for batch in batches}
                print(report, end="", flush=True)
                failed = failed or bool(report)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
