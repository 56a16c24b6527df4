"""Each job's worth over its turns, and the choice of the best, for a batch of seats."""

from settlement_env.engine.compiling.jit import inline_rule, kernel, rule
from settlement_env.engine.data.kinds import PROFESSION_COUNT
from settlement_env.engine.data.state import Array

from .civics import AT_STAKE, PROMISED, stance, term, urge
from .table import ABSENT, Purpose, Table
from .values import (
    FAILED,
    GOODS,
    HANDS,
    KNOWN,
    OWNED,
    SUITS,
    TURNS,
    WEAR,
    Situation,
    civic,
    gain,
    hoarding,
    lacking,
    point,
    read,
    rise,
    turns_left,
    wanted,
)

# Some jobs are not weighed against the rest, since someone waits on them. The last here goes first.
_GO_ON, _MAKE_UP_A_CREW, _RAISE_THE_WORK, _SAY_NO, _SAY_YES = 1e5, 2e5, 3e5, 4e5, 5e5
_TAKE_PART = 1e4  # in an institution, which takes only a turn
_AFTER_A_FAILURE = 0.2  # of a job's worth
_A_GREETING = 0.25  # of the esteem at which harmony is a half; it counts on being greeted back
_TO_REPAY = 2  # days that a new building needs


@rule
def _sides(now: Situation, entry: int) -> tuple[float, float]:
    """The worth of what the job brings, and of what it uses."""
    brings = uses = 0.0
    for good in range(len(now.inventory)):
        if now.rows[entry, GOODS + good]:
            worth = gain(now, good, int(now.rows[entry, GOODS + good]))
            brings, uses = brings + max(worth, 0.0), uses - min(worth, 0.0)
    return brings, uses


@rule
def _building(now: Situation, entry: int) -> float:
    table, row = now.table, now.rows[entry]
    if table.over_time and turns_left(now) < row[TURNS] + _TO_REPAY * table.day_length:
        return 0.0
    output = read(now, now.jobs[entry].output_column)
    points = table.stability_points * rise(read(now, now.jobs[entry].stability_column), table.building_size)
    worth = 0.0
    if now.jobs[entry].output_column != ABSENT:
        points += table.output_points * rise(output, now.jobs[entry].output)
        worth += now.likes.homestead * (output == 0) * read(now, table.turns_left_column)
    if not row[KNOWN] and (row[SUITS] or now.jobs[entry].is_market):
        worth += now.likes.workshop * (turns_left(now) > row[TURNS] + _TO_REPAY * table.day_length)
    return worth + points * point(now)


@inline_rule
def _best_delivery(now: Situation) -> float:
    best = 0.0
    for good in range(len(now.inventory)):
        units = int(min(now.inventory[good], lacking(now, good)))
        if units:
            best = max(best, units * civic(now, good) + gain(now, good, -units))
    return best


@inline_rule
def _hope(now: Situation) -> float:
    """Of a visit to the market."""
    short = 0
    for good in range(len(now.inventory)):
        short += now.goods[good].price_column != ABSENT and 2 * now.inventory[good] < wanted(now, good)
    return now.likes.curiosity * short * max(1 - 2 * read(now, now.table.market_freshness_column) ** 2, 0.0)


@inline_rule
def _upkeep(now: Situation, entry: int) -> float:
    table, wear = now.table, now.rows[entry, WEAR] / 100
    would_fall = (1 - wear) * table.turns_to_collapse < turns_left(now)
    mended = table.stability_points * rise(0.5, wear * table.building_size) * point(now) * now.rows[entry, OWNED]
    return mended + now.likes.repair * (would_fall and now.rows[entry, WEAR] >= now.likes.worn)


@inline_rule
def _would_sell(now: Situation, good: int) -> bool:
    """Whether the market would take a whole lot at a fair price. It gives away only what that will not."""
    facts, entry = now.goods[good], now.goods[good].sell_entry
    if entry == ABSENT or not now.mask[entry] or now.jobs[entry].purpose == Purpose.NONE:
        return False
    return bool(now.rows[entry, GOODS + now.table.money] >= now.likes.fair_price * facts.price * facts.lot)


@inline_rule
def _has_a_profession(now: Situation) -> bool:
    found = False
    for profession in range(PROFESSION_COUNT):
        found |= read(now, now.table.profession_column + profession) > 0
    return found


@inline_rule
def _is_called_to(now: Situation, entry: int) -> bool:
    """Whether that work is what the call that it holds asks for."""
    called = now.table.answer_entry != ABSENT and now.mask[now.table.answer_entry] != 0
    for good in range(len(now.inventory) * called):
        called &= (now.rows[entry, GOODS + good] > 0) == (now.rows[now.table.answer_entry, GOODS + good] > 0)
    return called


@inline_rule
def _musters(now: Situation) -> bool:
    """Those who have given up on a great work's crew all try again on the same days, or they would never meet."""
    return turns_left(now) / now.table.day_length % (now.likes.muster + now.likes.respite) < now.likes.muster


@rule
def _worth(now: Situation, entry: int, seat: int) -> float:
    table, likes, row = now.table, now.likes, now.rows[entry]
    purpose, subject = now.jobs[entry].purpose, now.jobs[entry].subject
    brings, uses = _sides(now, entry)
    if purpose == Purpose.BUY or purpose == Purpose.SELL:
        # Buying undoes a sale's service, or selling a good and buying it back would seem to pay.
        return brings - uses + row[GOODS + table.money] * likes.service * now.goods[subject].is_made
    if purpose == Purpose.FETCH:
        return (brings - uses) * (not row[OWNED])
    if purpose == Purpose.WORK or purpose == Purpose.ANSWER:
        declines = not table.joins and _is_called_to(now, entry)
        return (
            0.0
            if declines or not brings
            else brings - uses + likes.practice * row[TURNS] * point(now) / likes.money_per_point
        )
    if purpose == Purpose.BUILD:
        return _building(now, entry) - uses
    if purpose == Purpose.LAY_OUT:
        return _best_delivery(now) - uses
    if purpose == Purpose.GO_TO:
        return _hope(now) * (row[TURNS] > 1)
    if purpose == Purpose.REPAIR:
        return _upkeep(now, entry)
    if purpose == Purpose.GREET:
        harmony = rise(read(now, table.harmony_column), _A_GREETING * row[KNOWN])
        return table.harmony_points * harmony * point(now)
    if purpose == Purpose.SPECIALIZE:
        its_turn = subject == seat % PROFESSION_COUNT
        return 0.0 if _has_a_profession(now) else likes.workshop * (row[SUITS] + its_turn / 2) / 2
    if purpose == Purpose.TRAIN:
        return likes.practice * likes.overhead
    if purpose == Purpose.EXPLORE:
        return likes.idleness * row[TURNS] * 2 * read(now, table.turns_left_column)
    units, price = -row[GOODS + max(subject, 0)], now.goods[max(subject, 0)].price
    if purpose == Purpose.DELIVER:
        owed = -term(now, entry, PROMISED) * likes.honour - term(now, entry, AT_STAKE)
        return units * civic(now, subject) * (lacking(now, subject) > 0) + owed - uses
    if purpose == Purpose.GIVE:
        of_use = (now.goods[subject].is_made or now.goods[subject].appetite > 0) and not _would_sell(now, subject)
        return min(units, row[KNOWN] * now.goods[subject].lot) * price * likes.goodwill * of_use - uses
    if purpose == Purpose.STORE:  # it makes room for as much again
        return likes.anticipation * hoarding(now, subject, units) * (2 * units > now.goods[subject].carry)
    return 0.0


@rule
def _score(now: Situation, entry: int, seat: int) -> float:
    likes, row, purpose = now.likes, now.rows[entry], now.jobs[entry].purpose
    if purpose == Purpose.IDLE:
        return likes.idleness
    if purpose == Purpose.CONTINUE:
        return _GO_ON
    if purpose >= Purpose.PLEDGE_FREE:
        return _TAKE_PART * urge(now, entry)
    if purpose == Purpose.DECLINE:
        return _SAY_NO
    if purpose == Purpose.ACCEPT:
        brings, uses = _sides(now, entry)
        return _SAY_YES * (brings > uses * (1 + likes.margin))
    if purpose == Purpose.FINISH:
        return _RAISE_THE_WORK * (
            row[HANDS] < now.table.founders and (row[FAILED] < 2 or not row[HANDS] or _musters(now))
        )
    worth = _worth(now, entry, seat)
    if purpose == Purpose.ANSWER:
        return _MAKE_UP_A_CREW * (row[TURNS] <= likes.longest_answer and worth >= likes.least_answer)
    if row[HANDS] >= now.table.founders:
        return 0.0
    return worth * _AFTER_A_FAILURE ** row[FAILED] / (row[TURNS] + likes.wait * row[HANDS] + likes.overhead)


@kernel
def choose(
    table: Table,
    likes: Array,
    inventory: Array,
    status: Array,
    rows: Array,
    mask: Array,
    seats: Array,
    out: Array,
) -> None:
    for slot in range(len(out)):
        facts, best = table.facts[0], -1.0
        willing, bounty, dread = stance(facts, likes[0], status[slot])
        now = Situation(
            facts,
            likes[0],
            table.goods,
            table.jobs,
            inventory[slot],
            status[slot],
            rows[slot],
            mask[slot],
            willing,
            bounty,
            dread,
        )
        for entry in range(mask.shape[1]):
            if mask[slot, entry] and table.jobs[entry].purpose != Purpose.NONE:
                score = _score(now, entry, seats[slot])
                if score > best:
                    out[slot], best = entry, score
