"""The sections of the rulebook that differ in play by jobs, in which footwork is not the player's concern."""

from ..jobs.menu import Kind
from ..runtime.job import DETAILS, job_codec_of
from ..scenarios.config import Config
from . import rules
from .rules import Lines
from .scope import Scope
from .words import counted, every

MEANINGS = {
    Kind.CONTINUE: "Go on with a job that was interrupted.",
    Kind.IDLE: "Wait until something happens, or for amount turns.",
    Kind.FETCH: "Get a load of it from a deposit, which is never emptied, or from a building that makes or holds it.",
    Kind.BUILD: "Fetch the cost, find a plot and build.",
    Kind.WORK: "Fetch the inputs that can be fetched, go to such a building, call for a crew if it needs one, and work "
    "until the inputs run out, or for amount turns. The building must stand already, and may be anyone's.",
    Kind.DELIVER: "Take what you carry of it to the great work's site.",
    Kind.FINISH: "Go to a site that has all its goods, call for its crew, and work there.",
    Kind.ANSWER: "Go to the call that you last heard, and work there.",
    Kind.BUY: "Buy at the market, for at most price_limit a unit.",
    Kind.SELL: "Sell at the market, for at least price_limit a unit.",
    Kind.GIVE: "Find the partner and hand it over. With no partner, it goes to those who are short of it.",
    Kind.SWAP: "Find the partner, propose to give these goods and take those, and wait for the answer.",
    Kind.ACCEPT: "Take up the latest offer to you.",
    Kind.DECLINE: "Turn it down.",
    Kind.GREET: "Find the partner and send a social message. With no partner, greet all who are not yet greeted today.",
    Kind.STORE: "Put it in a building of yours.",
    Kind.SPECIALIZE: "Take up that profession.",
    Kind.TRAIN: "Find someone of your profession, and gain a level, once a day.",
    Kind.REPAIR: "Mend the most worn building that you own or use.",
    Kind.EXPLORE: "Walk into land that you have not seen.",
    Kind.GO_TO: "Walk to the position, or else to the middle of the settlement.",
}
_SUBJECTS = {Kind.BUILD: "BUILDING", Kind.WORK: "BUILDING", Kind.SPECIALIZE: "PROFESSION"}


def details_of(kind: Kind) -> tuple[str, ...]:
    return tuple(name for name, kinds in DETAILS.items() if kind in kinds)


def kinds_that_matter(c: Config) -> list[Kind]:
    scope = Scope(c)
    matters = {
        **dict.fromkeys((Kind.GIVE, Kind.SWAP, Kind.GREET, Kind.ANSWER), scope.company),
        **dict.fromkeys((Kind.ACCEPT, Kind.DECLINE), scope.company and c.trade_consent),
        Kind.SPECIALIZE: "specialize" in scope.verbs,
        Kind.TRAIN: "train" in scope.verbs,
    }
    in_the_table = {entry.kind for entry in job_codec_of(c.table.vocabulary).entries.values()}
    return [kind for kind in MEANINGS if kind in in_the_table and matters.get(kind, True)]


def world(c: Config) -> Lines:
    yield f"A day is {counted(c.day_length, 'turn')}, and begins at dawn. The first begins on turn 0."
    yield "Positions are [x, y]. You know only what you have seen and heard, and it may have changed since."


def needs(c: Config) -> Lines:
    scope = Scope(c)
    yield f"You {rules.carrying(c)}."
    if scope.meals:
        yield f"You use 1 food and 1 water {every(c.meal_interval)}."
    if scope.thirst:
        yield f"After {counted(c.thirst_hours, 'turn')} without drinking you die."
    yield "Every job sees to its own walking and rest, and turns aside for food and water when you run low."


def jobs(c: Config) -> Lines:
    yield (
        "You choose a job, which lasts many turns. You choose again when it is done, cannot go on or has lasted a day, "
        "or when words, an offer, a call or a new age interrupt it. One that is impossible costs a turn. No job buys, "
        "sells, gives or delivers unless that is its name. The details in braces are optional, except for a swap."
    )
    names = job_codec_of(c.table.vocabulary).entries
    for kind in kinds_that_matter(c):
        name = kind.name.lower()
        name += "" if name in names else f"_{_SUBJECTS.get(kind, 'GOOD')}"
        details = f" {{{', '.join(details_of(kind))}}}" if details_of(kind) else ""
        changes = f" {rules.changing_profession(c)}" if kind == Kind.SPECIALIZE else ""
        yield f"- {name}{details}: {MEANINGS[kind]}{changes}"


GREAT_WORKS = (
    "There is one of each great work, for everyone. Building it lays out its site. Anyone may deliver what it needs, "
    "and nobody is paid for that. Once it has everything, its crew, of any professions, must finish it together. It "
    "then stands for good, and the next age begins."
)


def great_works(c: Config) -> Lines:
    if Scope(c).works:
        yield how_works_rise(c)


def how_works_rise(c: Config) -> str:
    of = c.table.institutions
    may_be_paid = of and (of.own or "levy" in of.in_force)
    return GREAT_WORKS.replace(", and nobody is paid for that", "") if may_be_paid else GREAT_WORKS


def trading(c: Config) -> Lines:
    if c.num_agents > 1:
        yield "A gift needs no consent. In a swap, both sides need the goods and the room."
        if c.trade_consent:
            yield f"A swap is an offer, on any terms, which stands for {counted(c.offer_turns, 'turn')}."
            yield "Nobody can take your goods."
        else:
            yield from rules.forced_swaps(c, "The partner cannot refuse a swap.")


def talking(c: Config) -> Lines:
    if c.num_agents > 1:
        yield (
            f'Any job may carry a "message" of up to {c.message_limit} characters. It takes a turn, and is spoken once '
            f'the "listener", or else the partner, or else anyone, is within {c.talk_range} cells. To seek someone out '
            "and speak, use greet."
        )
        yield "Some founders may be programs that do not read words."
        yield rules.HEARSAY


def reading(c: Config) -> Lines:
    yield (
        'Jobs lists those that are possible, as far as you know, wise or not. "fetch_wood 9t +30" should take 9 turns, '
        "and bring 30 wood. Where only the first job on a line has its turns, the others take as long. Goods that a "
        "job fetches and uses up are not shown, and nor is a building's cost."
    )
    if c.table.vocabulary.priced:
        yield f'"sell_wood 15 for 17" would sell 15 wood for 17 {c.table.market.money} in all.'
    yield '"known" counts the buildings of that kind that you may use, and "in want" those who seem short of the good.'
