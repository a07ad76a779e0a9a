"""Writes binary glTF."""

import json
import struct
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass
class Mesh:
    attributes: dict[str, Array]
    triangles: Array


def join(meshes: list[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.attributes["POSITION"]) for mesh in meshes[:-1]])
    return Mesh(
        {name: np.concatenate([mesh.attributes[name] for mesh in meshes]) for name in meshes[0].attributes},
        np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=True)]),
    )


class Glb:
    def __init__(self) -> None:
        self.lists: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self.data = b""

    def add(self, kind: str, **item: Any) -> int:
        self.lists[kind].append(item)
        return len(self.lists[kind]) - 1

    def view(self, data: bytes) -> int:
        index = self.add("bufferViews", buffer=0, byteOffset=len(self.data), byteLength=len(data))
        self.data += data + bytes(-len(data) % 4)
        return index

    def accessor(self, values: Array) -> int:
        whole = np.issubdtype(values.dtype, np.integer)
        table = values.astype("<u2" if whole else "<f4").reshape(len(values), -1)
        return self.add(
            "accessors",
            bufferView=self.view(table.tobytes()),
            componentType=5123 if whole else 5126,
            count=len(table),
            type="SCALAR" if table.shape[1] == 1 else f"VEC{table.shape[1]}",
            min=table.min(0).tolist(),
            max=table.max(0).tolist(),
        )

    def mesh(self, parts: list[tuple[Mesh, int]]) -> int:
        """Each part is a mesh and its material."""
        primitives = [
            {
                "attributes": {name: self.accessor(values) for name, values in mesh.attributes.items()},
                "indices": self.accessor(mesh.triangles.ravel()),
                "material": material,
            }
            for mesh, material in parts
        ]
        return self.add("meshes", primitives=primitives)

    def unlit(self, **pbr: Any) -> int:
        return self.add(
            "materials", pbrMetallicRoughness=pbr, alphaMode="OPAQUE", extensions={"KHR_materials_unlit": {}}
        )

    def finish(self, roots: list[int]) -> bytes:
        document = {
            "asset": {"version": "2.0", "generator": "Orrery"},
            "extensionsUsed": ["KHR_materials_unlit"],
            "scene": 0,
            "scenes": [{"nodes": roots}],
            "buffers": [{"byteLength": len(self.data)}],
            **self.lists,
        }
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body
