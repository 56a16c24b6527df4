"""What the network is given by jobs: facts about the agent, and then a few numbers for each job on the menu.

A job's numbers name no good. They say what the goods that it brings and uses are to this agent now: a comfort that it
lacks, something that the site needs, and so on. So they mean the same for every job, and in every economy.
"""

import hashlib
from collections.abc import Mapping
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from settlement_env.engine.compiling.jit import kernel
from settlement_env.scenarios.spaces import Spaces

from . import Array, features_of

JOB_WIDTH = 32  # of the layer that reads each job's numbers
_SEVERAL = 4.0  # units, turns or people, which count as a half
_IN_RECIPES = 4  # traits of a good that come from the recipes


class JobFeatures:
    """Stands in for `Features`."""

    def __init__(self, spaces: Spaces) -> None:
        goods, status, fields = spaces.RESOURCES, spaces.STATUS_FIELDS, spaces.JOB_FIELDS
        named = repr((features_of(spaces).fingerprint, spaces.JOBS, fields, spaces.COMFORTS))
        self.fingerprint = hashlib.sha256(named.encode()).hexdigest()[:12]
        self._spaces = spaces
        self._goods = np.array([fields.index(good) for good in goods])
        self._scalars = np.array([place for place, name in enumerate(fields) if name not in goods])
        self._comforts = np.isin(goods, spaces.COMFORTS).astype(np.float32)
        self._neighbors_goods = [spaces.NEIGHBOR_FIELDS.index(good) for good in goods]
        self._professions = [status.index(f"is_{name}") for name in spaces.PROFESSIONS]

        # The status has families of fields with one for each good, such as `price_wood`. A gap reads a 0 at the end.
        families = sorted({name.removesuffix(good) for name in status for good in goods if name.endswith(f"_{good}")})
        places = {name: place for place, name in enumerate(status)}
        self._families = np.array([[places.get(family + good, len(status)) for family in families] for good in goods])
        self._enjoyment = families.index("wealth_")
        traits = len(families) + 6 + _IN_RECIPES * bool(spaces.RECIPES)

        # A job's name is a kind, and perhaps a subject. Their embeddings are summed with its own.
        kinds, _, subjects = np.array([name.partition("_") for name in spaces.JOBS]).T
        ids = [names[:, None] == np.unique(names) for names in (kinds, subjects, np.array(spaces.JOBS))]
        self.ids = np.hstack(ids).astype(np.float32)
        self._builds = np.flatnonzero(kinds == "build")
        # The jobs that lead to goods only later: to those of a workshop, or of a profession's workshops.
        leads = {"build": spaces.RECIPES, "specialize": spaces.PROFESSIONS if spaces.RECIPES else ()}
        leading = [f"{kind}_{name}" for kind, names in leads.items() for name in names]
        self._leads_to = np.array([leading.index(name) if name in leading else -1 for name in spaces.JOBS])

        self.menu_size, self.per_job = len(spaces.JOBS), len(self._scalars) + 2 * traits
        self._facts = self.menu_size + len(status) + len(goods) + len(spaces.NEIGHBOR_FIELDS) + traits
        self._facts += len(self._builds)
        self.inputs = self.trunk_count = self._facts + self.per_job  # the last are the most that any job offers
        self.count = self.trunk_count + self.menu_size * self.per_job
        self.head = (self.menu_size, JOB_WIDTH, 1)  # the last layer's logits, weights for a job's layer, and value

    def __call__(self, observations: Mapping[str, Array], out: Array | None = None) -> Array:
        mask, status, jobs = observations["action_mask"], observations["status"], observations["jobs"]
        held = observations["inventory"] / (observations["inventory"] + _SEVERAL)
        neighbors = observations["neighbors"].mean(axis=1)
        told = np.hstack([status, np.zeros((len(status), 1), np.float32)])[:, self._families]
        unmet = self._comforts * (1 - told[..., self._enjoyment])
        in_recipes, products = self._read_recipes(observations, unmet)
        more: list[ArrayLike] = [
            1,
            held,
            neighbors[:, self._neighbors_goods],
            self._comforts,
            unmet,
            self._comforts * (1 - held),
        ]
        traits = np.dstack([told, *np.broadcast_arrays(*more, *in_recipes)]).astype(np.float32, order="C")

        rows = np.empty((len(mask), self.count), np.float32) if out is None else out
        known = jobs[:, self._builds, self._spaces.JOB_FIELDS.index("known")]
        facts = [mask, status, held, neighbors, (held[:, None] @ traits)[:, 0] / _SEVERAL, known / (known + 1)]
        np.concatenate(facts, axis=1, out=rows[:, : self._facts])
        jobs = np.array(jobs, np.float32, order="C", copy=None if jobs.flags.writeable else True)  # one type to compile
        _describe_jobs(jobs, self._scalars, self._goods, traits, products, self._leads_to, self._facts, rows)
        return rows

    def _read_recipes(self, observations: Mapping[str, Array], unmet: Array) -> tuple[list[Array], Array]:
        """Four traits of each good, and what each recipe makes, and then each profession's recipes of this age."""
        spaces, (slots, goods) = self._spaces, unmet.shape
        if not spaces.RECIPES:
            return [], np.zeros((slots, 0, goods), np.float32)
        recipes, status = observations["recipes"], observations["status"]
        makes, takes = (recipes[..., :goods] > 0).astype(np.float32), (-recipes[..., :goods]).clip(min=0)
        workers, is_a_workshop = recipes[..., goods : goods + len(self._professions)], makes.any(axis=2)
        age = status[:, [spaces.STATUS_FIELDS.index("age")]] if "age" in spaces.STATUS_FIELDS else 0
        is_open = recipes[..., spaces.RECIPE_FIELDS.index("age")] <= age
        is_mine = is_open & is_a_workshop & (workers <= status[:, None, self._professions]).all(axis=2)
        comforting = is_open * (makes @ unmet[..., None])[..., 0]
        uses = np.stack([is_mine, comforting, is_open & ~is_a_workshop], axis=1) @ takes
        by_profession = (workers * is_open[..., None]).transpose(0, 2, 1) @ makes
        products = np.concatenate([makes, by_profession], axis=1)
        return [*uses.transpose(1, 0, 2), (is_mine[:, None] @ makes)[:, 0]], products

    def compile(self) -> None:
        """Compile the kernel, or load it from the cache, by giving it an empty batch."""
        none = np.empty((0, 0, 0), np.float32)
        _describe_jobs(none, self._scalars, self._goods, none, none, self._leads_to, 0, np.empty((0, 0), np.float32))


@kernel
def _describe_jobs(
    jobs: Array, scalars: Array, goods: Array, traits: Array, products: Array, leads_to: Array, most: int, rows: Array
) -> None:
    """For each possible job: its scalars, the sum of the traits of what it brings, and that of what it uses."""
    count = traits.shape[2]
    width = len(scalars) + 2 * count
    for slot in range(len(rows)):
        row = rows[slot]
        for feature in range(most, len(row)):
            row[feature] = 0
        for entry in range(jobs.shape[1]):
            if not row[entry]:
                continue
            job, first = jobs[slot, entry], most + (entry + 1) * width
            for place in range(len(scalars)):
                row[first + place] = 2 * job[scalars[place]] / (abs(job[scalars[place]]) + _SEVERAL)
            for good in range(len(goods)):
                change = job[goods[good]]
                if leads_to[entry] >= 0 and products[slot, leads_to[entry], good]:
                    change = _SEVERAL
                if change:
                    at, share = first + len(scalars) + count * (change < 0), 2 * abs(change) / (abs(change) + _SEVERAL)
                    for trait in range(count):
                        row[at + trait] += share * traits[slot, good, trait]
            for place in range(width):
                row[most + place] = max(row[most + place], row[first + place] / 2)


job_features_of = cache(JobFeatures)
