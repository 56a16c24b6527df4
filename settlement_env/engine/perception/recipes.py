"""The recipes as an agent is shown them, where the table says that it is."""

from ..compiling.jit import rule
from ..data.kinds import PROFESSION_COUNT
from ..data.shapes import AROUND_COUNT
from ..data.state import Array, World
from ..systems.ages import is_great_work
from ..systems.prosperity import saturate
from .layout import RECIPE_SCALE


@rule
def write_recipes(world: World, rows: Array) -> None:
    """A `RecipeRow` for each kind of building at which there is work."""
    params, recipes, place = world.params, world.recipes, 0
    for kind in range(len(recipes.crew)):
        if not recipes.crew[kind]:
            continue
        row, place = rows[place], place + 1
        for good in range(len(row.goods)):
            if is_great_work(world, kind):
                row.goods[good] = -saturate(recipes.capacity[kind, good], params.carry[good])
            else:
                gain = recipes.makes[kind, good] - recipes.takes[kind, good]
                row.goods[good] = gain / (abs(gain) + RECIPE_SCALE)
        for profession in range(PROFESSION_COUNT):
            row.worked_by[profession] = recipes.worked_by[kind] == profession
        row.crew = recipes.crew[kind] / AROUND_COUNT
        row.age = params.age_of[kind] / max(len(params.works), 1)
