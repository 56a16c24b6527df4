"""The names in one economy, and all the lists that follow from them. No number of the economy changes these."""

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

from .civics import BALLOTS, LINES, MENU_PLEDGES
from .conduct import CONDUCT_NAMES, Conduct
from .kinds import BOUGHT, BUILT, CALLED_OUT, DEEDS, DELIVERED, ENJOYED, FINISHED, GATHERED, MADE, MASTERED, SOLD
from .records import names_along
from .verbs import CIVIC_VERBS, Verb

NO_GOOD = -1


class Entry(NamedTuple):
    """A line of the flat menu. It says what to do; the engine fills in where or with whom."""

    verb: Verb
    kind: int = 0
    gives: int = NO_GOOD
    takes: int = NO_GOOD


@dataclass(frozen=True)
class Vocabulary:
    goods: tuple[str, ...]
    found: tuple[str, ...]  # the goods that lie in deposits
    made: tuple[str, ...]  # those that recipes make
    costed: tuple[str, ...]  # the goods up to the last that any building costs
    swapped: tuple[str, ...]  # those that the menu swaps, each for each
    needs: tuple[str, ...]  # what is eaten, and what is drunk
    materials: tuple[str, ...]  # the two of which a founder may gather one poorly
    buildings: tuple[str, ...]
    public: tuple[str, ...]  # the buildings that are open to anyone
    comforts: tuple[str, ...]
    priced: tuple[str, ...]  # the goods that the market deals in
    workshops: tuple[str, ...]  # the buildings that have a recipe
    works: tuple[str, ...]  # the great works, one for each age
    dealt: bool  # whether professions are dealt, and learned by work
    calls: bool
    institutions: bool  # whether the table has the section, whichever are in force
    observed_recipes: tuple[str, ...]  # the workshops and great works, where an observation shows their recipes
    verbs: dict[str, Verb]  # those that exist

    def __hash__(self) -> int:
        return hash((self.goods, self.buildings))

    @cached_property
    def things(self) -> tuple[str, ...]:
        return ("nothing", *self.goods, *self.buildings, "agent")

    @cached_property
    def sighted(self) -> tuple[str, ...]:
        """The landmarks that are things, and so can be seen and told of."""
        return (*self.found, *self.public)

    @cached_property
    def landmarks(self) -> tuple[str, ...]:
        return (*self.sighted, *(["call"] if self.calls else []), "home")

    @cached_property
    def conduct(self) -> tuple[str, ...]:
        """What is counted."""
        if self.institutions:
            return CONDUCT_NAMES
        return CONDUCT_NAMES[: Conduct.PLEDGED if self.works or self.priced or self.workshops else Conduct.DELIVERED]

    def verbs_of(self, action_type: str) -> tuple[str, ...]:
        return tuple(name for name, verb in self.verbs.items() if verb.about.action_type == action_type)

    @cached_property
    def kinds(self) -> dict[Verb, dict[str, int]]:
        """What each verb chooses among, with the engine's number for each."""
        kinds = {verb: {name: code for code, name in enumerate(names_along(verb.about.kinds, self))} for verb in Verb}
        return kinds | {Verb.GATHER: {name: self.goods.index(name) for name in self.found}}

    @cached_property
    def achievements(self) -> dict[str, int]:
        """In the order of their bits, with the engine's code for each."""
        return {
            **{f"gather_{name}": GATHERED + self.goods.index(name) for name in self.found},
            **{f"build_{name}": BUILT + kind for kind, name in enumerate(self.buildings)},
            **{name: code for code, name in enumerate(DEEDS)},
            **{f"make_{name}": MADE + self.goods.index(name) for name in self.made},
            **{f"enjoy_{name}": ENJOYED + self.goods.index(name) for name in self.comforts},
            **{f"finish_{name}": FINISHED + self.buildings.index(name) for name in self.works},
            **({"deliver": DELIVERED} if self.works else {}),
            **({"buy": BOUGHT, "sell": SOLD} if self.priced else {}),
            **({"call": CALLED_OUT} if self.calls else {}),
            **({"master_a_trade": MASTERED} if self.dealt else {}),
        }

    @cached_property
    def menu(self) -> dict[str, Entry]:
        good = {name: code for code, name in enumerate(self.goods)}
        swaps = permutations(self.swapped, 2)
        return {
            **self._entries("wait", "move", "gather", "build"),
            **{f"swap_{a}_for_{b}": Entry(Verb.TRADE, gives=good[a], takes=good[b]) for a, b in swaps},
            **{f"give_{name}": Entry(Verb.TRADE, gives=code) for name, code in good.items()},
            "accept_offer": Entry(Verb.TRADE),
            **{f"buy_{name}": Entry(Verb.MARKET, takes=good[name]) for name in self.priced},
            **{f"sell_{name}": Entry(Verb.MARKET, gives=good[name]) for name in self.priced},
            **self._entries("communicate"),
            **{f"store_{name}": Entry(Verb.STORE, code, gives=code) for name, code in good.items()},
            **{f"retrieve_{name}": Entry(Verb.RETRIEVE, code, takes=code) for name, code in good.items()},
            **self._entries(
                *(name for name, verb in self.verbs.items() if verb > Verb.RETRIEVE and name not in CIVIC_VERBS)
            ),
            **self.civic_menu,
        }

    @cached_property
    def civic_menu(self) -> dict[str, Entry]:
        """The end of the menu."""
        entries = {
            "post": Entry(Verb.POST),
            **{f"pledge_{name}": Entry(Verb.PLEDGE, kind) for kind, name in enumerate(MENU_PLEDGES)},
            **{f"fine_{line}": Entry(Verb.FINE, int(line)) for line in LINES[1:]},
            **{f"vote_{rate}": Entry(Verb.VOTE, rate) for rate in BALLOTS},
        }
        return entries if self.institutions else {}

    def _entries(self, *names: str) -> dict[str, Entry]:
        """One for each kind that a verb chooses among, or else one for the verb."""
        entries: dict[str, Entry] = {}
        for name in names:
            verb = self.verbs[name]
            of_kinds = {f"{name}_{kind}": Entry(verb, code) for kind, code in self.kinds[verb].items()}
            entries |= of_kinds or {name: Entry(verb)}
        return entries
