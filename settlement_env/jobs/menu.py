"""The kinds of job, the menu that a table makes of them, and the ways in which a job ends."""

from enum import IntEnum, IntFlag
from functools import cache
from typing import NamedTuple

from ..engine.data.kinds import PROFESSIONS
from ..engine.data.vocabulary import Vocabulary


class Kind(IntEnum):
    CONTINUE = 0  # first on every menu
    IDLE = 1
    FETCH = 2
    BUILD = 3
    WORK = 4
    DELIVER = 5
    FINISH = 6
    ANSWER = 7
    BUY = 8
    SELL = 9
    GIVE = 10
    ACCEPT = 11
    DECLINE = 12
    STORE = 13
    GREET = 14
    SPECIALIZE = 15
    TRAIN = 16
    REPAIR = 17
    EXPLORE = 18
    GO_TO = 19
    SWAP = 20  # on no menu, since it means nothing without its terms
    CIVIC = 21  # one of the institutions' flat actions


class Habit(IntFlag):
    """What every job sees to by itself, unless it is told not to."""

    SLEEP = 1
    PROVIDE = 2
    TALK = 4


class Ending(IntEnum):
    """How a job ended. Those from WORDS to CALL are interruptions, after which it can be continued."""

    sentence: str

    def __new__(cls, sentence: str) -> "Ending":
        code = len(cls.__members__)
        member = int.__new__(cls, code)
        member._value_ = code
        member.sentence = sentence
        return member

    NONE = "it has not ended"
    DONE = "it is done"
    WORDS = "someone spoke to you"
    OFFER = "someone made you an offer"
    OFFER_ANSWERED = "your offer was accepted"
    NEW_AGE = "a new age began"
    CALL = "you heard a call that you could answer"
    OUT_OF_TIME = "a day has passed"
    BLOCKED = "it was blocked for three turns"
    NO_WAY = "you know of no way there"
    NOTHING_TO_CONTINUE = "no job was interrupted"
    NO_ROOM = "you have no room to carry more"
    NO_SOURCE = "you know of nowhere to fetch that"
    LACKS_GOODS = "you lack goods that it needs and cannot fetch them"
    LATER_AGE = "that building belongs to a later age"
    BUILT_ALREADY = "someone has built it already"
    NO_PLOT = "you know of no place where it can stand"
    NO_BUILDING = "you know of no such building that you may use"
    WRONG_PROFESSION = "that work needs another profession"
    NO_CREW = "too few others came to work"
    NO_SITE = "no great work is laid out"
    NOT_NEEDED = "the site needs no more of that"
    SITE_LACKS_GOODS = "the site still lacks goods"
    NO_CALL = "you hold no call for hands that you could answer"
    SOLD_OUT = "the market has none of that"
    NO_DEAL = "you or the market cannot pay, or the price is past your limit"
    NOBODY_THERE = "you could find nobody for it"
    NO_OFFER = "no such offer stands"
    REFUSED = "your offer was not accepted"
    NOT_ALLOWED = "you cannot change or raise your profession now"
    NOTHING_WORN = "you know of no building of use to you that needs repair"
    ALL_SEEN = "you have seen all the land that you can reach"
    OUT_OF_ORDER = "the institutions do not allow you that now"


class MenuEntry(NamedTuple):
    kind: Kind
    subject: int = 0  # a good, a kind of building, a profession or an entry of the flat menu


@cache
def job_menu(vocabulary: Vocabulary) -> dict[str, MenuEntry]:
    """By name. A table's menu holds every job that its features could ever allow."""

    def each(kind: Kind, names: tuple[str, ...], among: tuple[str, ...] = vocabulary.goods) -> dict[str, MenuEntry]:
        return {f"{kind.name.lower()}_{name}": MenuEntry(kind, among.index(name)) for name in names}

    def plain(*kinds: Kind) -> dict[str, MenuEntry]:
        return {kind.name.lower(): MenuEntry(kind) for kind in kinds}

    goods, buildings = vocabulary.goods, vocabulary.buildings
    return {
        **plain(Kind.CONTINUE, Kind.IDLE),
        **each(Kind.FETCH, goods),
        **each(Kind.BUILD, buildings, buildings),
        **each(Kind.WORK, vocabulary.workshops, buildings),
        **(each(Kind.DELIVER, goods) | plain(Kind.FINISH) if vocabulary.works else {}),
        **(plain(Kind.ANSWER) if vocabulary.calls else {}),
        **each(Kind.BUY, vocabulary.priced),
        **each(Kind.SELL, vocabulary.priced),
        **each(Kind.GIVE, goods),
        **plain(Kind.ACCEPT, Kind.DECLINE, Kind.GREET),
        **({} if vocabulary.comforts else each(Kind.STORE, goods)),  # where there are comforts, a hoard scores nothing
        **each(Kind.SPECIALIZE, PROFESSIONS, PROFESSIONS),
        **({} if vocabulary.dealt else plain(Kind.TRAIN)),
        **plain(Kind.REPAIR, Kind.EXPLORE, Kind.GO_TO),
        **{name: MenuEntry(Kind.CIVIC, list(vocabulary.menu).index(name)) for name in vocabulary.civic_menu},
    }
