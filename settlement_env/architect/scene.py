"""A scenario as a 3D scene of simple shapes, for a game engine or a glTF file."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from PIL import ImageColor

from ..engine.data.kinds import FIRST_DEPOSIT, TERRAINS
from ..render.palette import PAPER, TERRAIN_COLOURS, THING_COLOURS, seat_colour, thing_colour
from ..runtime.world import LiveWorld
from ..scenarios import ScenarioSource, load_scenario
from .ground import MAX_CELLS

Vector = tuple[float, float, float]


class SceneObject(NamedTuple):
    """In Unity's terms: x is east, y up and z north, a cell is a metre wide, and the shapes are its primitives."""

    name: str
    colour: str
    shape: str  # a cube or a sphere 1 across, or a cylinder 1 across and 2 tall
    position: Vector  # of its centre
    rotation: Vector  # in degrees, about one axis at most
    scale: Vector


class _Part(NamedTuple):
    shape: str
    rise: float  # of its centre, above the ground
    scale: Vector
    colour: str = ""  # if not the thing's own
    rotation: Vector = (0, 0, 0)


_TOPS = {"water": 0.6, "fertile": 1.0, "plains": 1.1, "forest": 1.3, "mountain": 1.9}
_WALLS = _Part("cube", 0.3, (0.8, 0.6, 0.8), PAPER)
_ROOF = _Part("cube", 0.6, (0.6, 0.6, 0.9), rotation=(0, 0, 45))
_MODELS = {
    "wood": (_Part("cylinder", 0.3, (0.2, 0.3, 0.2), THING_COLOURS["storage"]), _Part("sphere", 1, (0.9, 1.1, 0.9))),
    "stone": (_Part("cube", 0.25, (0.65, 0.5, 0.6), rotation=(0, 30, 0)),),
    "food": (_Part("sphere", 0.2, (0.6, 0.5, 0.6)),),
    "water": (_Part("cylinder", 0.04, (0.8, 0.04, 0.8)),),
    "house": (_WALLS, _ROOF),
    "farm": (_Part("cube", 0.1, (0.95, 0.2, 0.95)),),
    "well": (_Part("cylinder", 0.25, (0.7, 0.25, 0.7)),),
    "storage": (_Part("cube", 0.45, (0.9, 0.9, 0.9)),),
    "market": (_WALLS, _Part("cube", 0.7, (1, 0.2, 1))),
    "agent": (_Part("cylinder", 0.35, (0.45, 0.35, 0.45)), _Part("sphere", 0.9, (0.4, 0.4, 0.4), PAPER)),
}


def scene_objects(scenario: ScenarioSource, seed: int = 0) -> list[SceneObject]:
    """The scenario's first turn. `seed` matters only where the map is generated."""
    scenario = load_scenario(scenario)
    if scenario.width * scenario.height > MAX_CELLS:
        raise ValueError(
            f"the map is {scenario.width} x {scenario.height}; the limit for a scene is {MAX_CELLS:,} cells"
        )
    world = LiveWorld(scenario, seed)
    terrain, things, names = world.cells[..., 0], world.cells[..., 1], scenario.spaces.THINGS
    placed = [
        (f"{names[things[y, x]]}_{x}_{y}", names[things[y, x]], thing_colour(names[things[y, x]]), x, y)
        for y, x in np.argwhere((things >= FIRST_DEPOSIT) & (things < len(names) - 1)).tolist()
    ]
    placed += [
        (f"agent_{seat}", "agent", seat_colour(seat), x, y) for seat, (x, y) in enumerate(world.positions.tolist())
    ]
    objects = list(_slabs(terrain.tolist()))
    for name, kind, colour, x, y in placed:
        for index, part in enumerate(
            _MODELS.get(kind) or _MODELS["stone" if kind in scenario.spaces.RESOURCES else "house"]
        ):
            position = (x, round(_TOPS[TERRAINS[terrain[y, x]]] + part.rise, 3), -y)
            part_name = f"{name}_top" if index else name
            objects.append(
                SceneObject(part_name, part.colour or colour, part.shape, position, part.rotation, part.scale)
            )
    return objects


def _slabs(terrain: list[list[int]]) -> Iterator[SceneObject]:
    """One box for each run of a terrain along a row."""
    for y, row in enumerate(terrain):
        x = 0
        for kind, run in itertools.groupby(row):
            name, length = TERRAINS[kind], len(list(run))
            position, scale = (x + (length - 1) / 2, _TOPS[name] / 2, -y), (length, _TOPS[name], 1)
            yield SceneObject(f"ground_{name}_{x}_{y}", TERRAIN_COLOURS[name], "cube", position, (0, 0, 0), scale)
            x += length


def to_glb(scenario: ScenarioSource, seed: int = 0) -> bytes:
    """The scenario's first turn in binary glTF, with a named node for each object."""
    import trimesh  # slow, and needed only here

    scene = trimesh.Scene()
    mirror = np.diag([-1, 1, 1, 1])  # Unity is left-handed and glTF right-handed, and its importers negate x again
    for part in scene_objects(scenario, seed):
        mesh = f"{part.shape} {part.colour}"
        if mesh not in scene.geometry:
            scene.geometry[mesh] = _primitive(trimesh, part.shape, part.colour)
        matrix = trimesh.transformations.euler_matrix(*np.radians(part.rotation)) @ np.diag([*part.scale, 1])
        matrix[:3, 3] = part.position
        scene.graph.update(part.name, matrix=mirror @ matrix @ mirror, geometry=mesh)
    return bytes(scene.export(file_type="glb", include_normals=True))


def _primitive(trimesh: Any, shape: str, colour: str) -> Any:
    if shape == "cube":
        mesh = trimesh.creation.box()
    elif shape == "sphere":
        mesh = trimesh.creation.icosphere(subdivisions=1, radius=0.5)
    else:
        mesh = trimesh.creation.cylinder(radius=0.5, segment=[(0, -1, 0), (0, 1, 0)], sections=12)
    mesh.unmerge_vertices()  # so that each face is lit flat
    linear = (np.array(ImageColor.getrgb(colour)) / 255) ** 2.2  # glTF's colours are not gamma-encoded
    paint = trimesh.visual.material.PBRMaterial(colour, baseColorFactor=[*linear, 1.0], metallicFactor=0.0)
    mesh.visual = trimesh.visual.TextureVisuals(material=paint)
    return mesh
