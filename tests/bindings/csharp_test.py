"""The NuGet package under the current .NET, and its library under Mono."""

import json
import os
import shutil
import subprocess
import unittest
import zipfile
from pathlib import Path

from binding import SENTRY, BindingTest
from conda_forge import put_on_path
from private_network import enter_private_network
from serving import PATIENCE, code_blocks

PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <StartupObject>Cases</StartupObject>
    <InvariantGlobalization>true</InvariantGlobalization>
    <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
  </PropertyGroup>
  <ItemGroup><PackageReference Include="Mhics" Version="*" /></ItemGroup>
</Project>
"""


def run(*command: str | Path, folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=PATIENCE,
                          check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class CSharp(BindingTest):
    programs: dict[str, list[str | Path]]

    @classmethod
    def setUpClass(cls) -> None:
        cls.make_bundle("--csharp")
        game = cls.bundle / "game"
        game.mkdir()
        shutil.copy("tests/bindings/Cases.cs", game)
        (lake,) = code_blocks("docs/csharp.md", "csharp")
        (game / "Lake.cs").write_text(lake)
        (game / "Game.csproj").write_text(PROJECT)
        run("dotnet", "build", "--disable-build-servers", "--source", cls.bundle / "nuget",
            f"-p:RestorePackagesPath={game / 'packages'}", "--output", "net", folder=game)

        # The package's own DLL, with the Unity package's native libraries.
        mono = shutil.copytree(cls.bundle / "unity/org.mhics.client/Runtime/Plugins/x86_64",
                               cls.bundle / "mono")
        with zipfile.ZipFile(next((cls.bundle / "nuget").iterdir())) as package:
            (mono / "Mhics.dll").write_bytes(package.read("lib/netstandard2.0/Mhics.dll"))
        sdk = Path(run("dotnet", "msbuild", "-getProperty:MSBuildExtensionsPath",
                       folder=game).strip())
        # Debian has this facade only in mono-devel, with all of Mono's tools.
        shutil.copy(sdk / "Microsoft/Microsoft.NET.Build.Extensions/net461/lib/netstandard.dll",
                    mono)
        run("dotnet", sdk / "Roslyn/bincore/csc.dll", "-nostdlib", "-noconfig", "-main:Cases",
            f"-r:{sdk / 'ref/netstandard.dll'}", "-r:Mhics.dll", "-out:Game.exe",
            game / "Cases.cs", game / "Lake.cs", folder=mono)
        cls.programs = {".NET": ["dotnet", game / "net/Game.dll"],
                        "Mono": ["mono", mono / "Game.exe"]}

    def test_it_declares_every_call(self) -> None:
        self.check_every_call_is_declared(Path("client/csharp/Native.cs").read_text())

    def test_every_call_outages_and_credentials(self) -> None:
        for runtime, program in self.programs.items():
            for check in (self.check_in_process_and_on_a_server, self.check_outage,
                          self.check_credentials):
                with self.subTest(f"{runtime}: {check.__name__}"):
                    self.setUp()  # A new store.
                    check(program)

    def test_a_steady_frame_allocates_nothing(self) -> None:
        for runtime, program in self.programs.items():
            with self.subTest(runtime):
                self.setUp()
                self.run_program(*program, "steady", self.serve(SENTRY).address)

    def test_the_manuals_game_learns_alike_under_both(self) -> None:
        net, mono = (self.run_program(*program, "fisher") for program in self.programs.values())
        self.check_fisher_learns(net)
        self.assertEqual(net, mono)

    def test_the_unity_package_has_the_sources_and_the_version(self) -> None:
        package = self.bundle / "unity/org.mhics.client"
        version = json.loads((package / "package.json").read_text())["version"]
        self.assertTrue((self.bundle / f"nuget/Mhics.{version}.nupkg").is_file())
        assembly = json.loads((package / "Runtime/Mhics.asmdef").read_text())
        self.assertTrue(assembly["allowUnsafeCode"])
        self.assertCountEqual([file.name for file in package.glob("Runtime/*.cs")],
                              [file.name for file in Path("client/csharp").glob("*.cs")])


if __name__ == "__main__":
    put_on_path("dotnet-sdk", programs="lib/dotnet")
    os.environ |= {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    enter_private_network()
    unittest.main()
