"""Runs a rendered StatefulSet's container as a plain process, with its files under one folder."""

import base64
import math
import re
import shutil
from pathlib import Path
from typing import Any

from serving import MHICS, Server

Files = dict[str, bytes]


def only(objects: list[Any], kind: str, name: str = "") -> Any:
    [found] = [each for each in objects
               if each["kind"] == kind and name in ("", each["metadata"]["name"])]
    return found


def files_of(config_map: Any) -> Files:
    return ({key: text.encode() for key, text in config_map.get("data", {}).items()}
            | {key: base64.b64decode(text)
               for key, text in config_map.get("binaryData", {}).items()})


class Pod:
    """`existing` has the Secrets and ConfigMaps that the user made, by name. A pod with the
    `root` of an earlier one has its claimed volume."""

    def __init__(self, objects: list[Any], existing: dict[str, Files], root: Path,
                 ordinal: int = 0) -> None:
        shutil.rmtree(root / "etc", ignore_errors=True)
        stateful_set = only(objects, "StatefulSet")
        self.name = f"{stateful_set['metadata']['name']}-{ordinal}"
        self.root = root
        self.sources = existing | {each["metadata"]["name"]: files_of(each)
                                   for each in objects if each["kind"] == "ConfigMap"}
        spec = stateful_set["spec"]["template"]["spec"]
        [self.container] = spec["containers"]
        volumes = {volume["name"]: volume for volume in spec["volumes"]}
        volumes |= {claim["metadata"]["name"]: {}
                    for claim in stateful_set["spec"]["volumeClaimTemplates"]}
        self.writable = []
        for mount in self.container["volumeMounts"]:
            folder = Path(self.moved(mount["mountPath"]))
            folder.mkdir(parents=True, exist_ok=True)
            self.fill(folder, volumes[mount["name"]])
            if not mount.get("readOnly"):
                self.writable.append(folder)
        self.given = set(root.rglob("*"))
        self.variables = {each["name"]: self.value_of(each) for each in self.container["env"]}
        self.arguments = [re.sub(r"\$\((\w+)\)", lambda name: self.variables[name[1]], argument)
                          for argument in self.container["args"]]

    def moved(self, text: str) -> str:
        return re.sub(r"(?<![\w/])/(etc|var|mnt)/", rf"{self.root}/\1/", text)

    def fill(self, folder: Path, volume: Any) -> None:
        """Each file is a link into a hidden folder, as the kubelet makes it."""
        files = {}
        if "configMap" in volume:
            files = self.sources[volume["configMap"]["name"]]
        elif "secret" in volume:
            secret = self.sources[volume["secret"]["secretName"]]
            files = {item["path"]: secret[item["key"]] for item in volume["secret"]["items"]}
        for name, content in files.items():
            (folder / "..data").mkdir(exist_ok=True)
            if name == "mhics.yaml":
                content = self.moved(content.decode()).encode()
            (folder / "..data" / name).write_bytes(content)
            (folder / name).symlink_to(f"..data/{name}")

    def value_of(self, variable: Any) -> str:
        match variable.get("valueFrom"):
            case None:
                return self.moved(variable["value"])
            case {"fieldRef": {"fieldPath": "metadata.name"}}:
                return str(self.name)
            case {"resourceFieldRef": {"resource": "limits.cpu", "divisor": "1"}}:
                return str(math.ceil(self.container["resources"]["limits"]["cpu"]))
            case {"secretKeyRef": {"name": name, "key": key}}:
                return self.sources[name][key].decode()
        raise AssertionError(f"cannot tell the value of {variable}")

    def start(self) -> Server:
        """Flags move its two addresses to loopback."""
        return Server([MHICS, *map(self.moved, self.arguments)], self.root.with_suffix(".log"),
                      env=self.variables, cwd=self.root)

    def written_outside_volumes(self) -> list[Path]:
        return [path for path in set(self.root.rglob("*")) - self.given
                if not any(path.is_relative_to(folder) for folder in self.writable)]
