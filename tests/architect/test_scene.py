import io
import json
import shutil
import subprocess

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from settlement_env import load_scenario
from settlement_env.architect import level_scenario, to_glb
from tests.architect.briefs import LEVEL, generation, process
from tests.helpers import ROOT

SHORE = ROOT / "tests/samples/scenario-v1.toml"
VALIDATE = """
const bytes = new Uint8Array(require("fs").readFileSync(0));
require("gltf-validator").validateBytes(bytes).then(report => console.log(JSON.stringify(report.issues)));
"""


def loaded(glb):
    return trimesh.load_scene(io.BytesIO(glb), file_type="glb")


def in_unity(scene, name):
    """A node's matrix as UnityGLTF and glTFast import it."""
    mirror = np.diag([-1, 1, 1, 1])
    return mirror @ scene.graph[name][0] @ mirror


class Bridge:
    def __init__(self, most=None):
        self.objects, self.most = [], most

    async def create_object(self, shape, position, rotation, scale):
        if len(self.objects) == self.most:
            raise ConnectionError("the editor closed")
        self.objects.append((shape, position, rotation, scale))


def test_in_unity_each_thing_is_on_its_cell_with_x_east_and_z_north():
    scene = loaded(to_glb(SHORE))
    cells = {name: (in_unity(scene, name)[[0, 2], 3] * (1, -1)).tolist() for name in scene.graph.nodes_geometry}
    things = {name: cell for name, cell in cells.items() if not name.startswith("ground") and not name.endswith("top")}
    assert things == {
        "water_0_1": [0, 1],
        "stone_12_2": [12, 2],
        "market_8_0": [8, 0],
        "well_3_2": [3, 2],
        "agent_0": [5, 1],
        "agent_1": [9, 2],
    }
    assert scene.bounds[:, [0, 2]].tolist() == [[-13.5, -2.5], [0.5, 0.5]]
    assert sum(np.prod(np.diag(scene.graph[name][0])[[0, 2]]) for name in cells if name.startswith("ground")) == 14 * 3


def test_a_bridge_gets_the_objects_of_the_file_in_unitys_frame():
    bridge = Bridge()
    output = process(generation("one room"), unity_bridge=bridge)["output"]
    scene = loaded(to_glb(level_scenario(output["level_data"])))
    in_file = [in_unity(scene, name)[:3].ravel() for name in scene.graph.nodes_geometry]
    sent = [
        np.column_stack([Rotation.from_euler("zxy", (z, x, y), degrees=True).as_matrix() * scale, position]).ravel()
        for _, position, (x, y, z), scale in bridge.objects
    ]
    assert sorted(np.round(in_file, 3).tolist()) == sorted(np.round(sent, 3).tolist())
    assert {shape for shape, *_ in bridge.objects} == {"cube", "sphere", "cylinder"}
    assert output["scene_objects"] == len(sent)


def test_a_bridge_that_fails_is_reported_and_the_level_is_kept():
    result = process(generation("one room"), unity_bridge=Bridge(most=5))
    assert (result["status"], result["output"]["scene_objects"]) == ("success", 5)
    assert "The bridge failed after 5 objects: ConnectionError: the editor closed" in result["message"]


def test_a_map_too_large_for_a_scene_is_refused():
    with pytest.raises(ValueError, match="the limit for a scene"):
        to_glb(load_scenario(size=513))


def khronos_issues(glb):
    if not shutil.which("node") or subprocess.run(["node", "-e", 'require("gltf-validator")']).returncode:
        pytest.skip("needs node, and the npm package gltf-validator on NODE_PATH")
    return json.loads(subprocess.run(["node", "-e", VALIDATE], input=glb, capture_output=True, check=True).stdout)


@pytest.mark.slow
@pytest.mark.parametrize("scenario", [SHORE, "village", "level"])
def test_the_khronos_validator_has_no_error_or_warning(scenario):
    glb = to_glb(level_scenario(LEVEL) if scenario == "level" else scenario)
    issues = khronos_issues(glb)
    assert (issues["numErrors"], issues["numWarnings"]) == (0, 0), issues["messages"][:5]
    assert khronos_issues(glb.replace(b'"VEC3"', b'"VEC2"', 1))["numErrors"] > 0
