"""Why an action fails: a code for the engine, and a sentence for whoever tried it."""

from enum import IntEnum

from ..compiling.jit import inline_rule


class Reason(IntEnum):
    """Infos report the codes, so a new reason goes last."""

    sentence: str

    def __new__(cls, sentence: str) -> "Reason":
        code = len(cls.__members__)
        member = int.__new__(cls, code)
        member._value_ = code
        member.sentence = sentence
        return member

    OK = "it worked"
    DEAD = "you are dead"
    TIRED = "you have too little energy"
    OUT_OF_REACH = "that place is out of range or out of sight"
    NO_PARTNER = "no such agent is in range and in sight"
    OFF_MAP = "that cell is off the map"
    ON_WATER = "that cell is water"
    OCCUPIED = "that cell is occupied"
    NO_DEPOSIT = "there is no adjacent deposit of that resource there"
    NO_ROOM = "you have no room to carry that"
    NO_MATERIALS = "you lack the wood or stone for that building"
    BESIDE_BUILDING = "that cell is adjacent to another building"
    WALLS_IN = "a building there would block the way"
    TOO_MANY_BUILDINGS = "the world holds as many buildings as it can"
    EMPTY_TRADE = "the trade names no goods"
    BOTH_SIDES = "a resource is on both sides of the trade"
    LACKS_GOODS = "you do not hold those goods"
    PARTNER_LACKS_GOODS = "the partner does not hold those goods"
    PARTNER_NO_ROOM = "the partner has no room for those goods"
    UNBALANCED = "you offer too few units for what you request"
    DISLIKED = "the partner's regard for you is negative"
    PARTNER_NEEDS_IT = "the partner would be left with too little food or water"
    MESSAGE_TOO_LONG = "the message is too long"
    NO_BUILDING = "there is no adjacent building there"
    NO_PERMISSION = "only its owner and the owner's allies may use that building"
    HOLDS_NOTHING = "that building holds no goods"
    NOTHING_TO_STORE = "you carry none of that, or the building has no room for it"
    NOTHING_TO_RETRIEVE = "the building holds none of that, or you have no room for it"
    NOT_A_HOUSE = "that building is not a house"
    UNDAMAGED = "that building needs no repair"
    ONCE_A_DAY = "you have already done that today"
    ALREADY_HELD = "you already have that profession"
    NO_PROFESSION = "you have no profession"
    TOP_LEVEL = "you are already at the highest level"
    NOT_A_MENTOR = "that agent does not share your profession"
    NOT_A_COMPLEMENT = "that agent has no profession, or the same as yours"
    NIGHT_ONLY = "that can be done only at night"
    CANNOT_AFFORD = "you lack the goods for that building"
    WRONG_TERRAIN = "that building cannot stand on that terrain"
    NO_RECIPE = "there is no work to do at that building"
    WRONG_PROFESSION = "that work needs another profession"
    NO_INPUTS = "you lack the goods that the work takes"
    SHORT_OF_HANDS = "too few agents worked there this turn"
    NO_ROOM_FOR_CREW = "too few cells around that one are open for the building's crew"
    NEAR_A_MARKET = "that building must stand farther from a market"
    LATER_AGE = "that building belongs to a later age"
    ALREADY_LAID_OUT = "that great work has been laid out already"
    SITE_LACKS_GOODS = "the site still lacks goods"
    GIVEN_FOR_GOOD = "nothing can be taken back from a great work"
    TOO_SOON = "you took up your profession too recently to change it"
    LEARNED_BY_WORK = "levels come only from work here"
    NOT_A_MARKET = "that building is not a market"
    NOTHING_TO_SELL = "you carry none of that, the market cannot pay for it, or you have no room for the money"
    NOTHING_TO_BUY = "the market has none of that, you cannot pay for it, or you have no room for it"
    NOWHERE_TO_CALL = "there is no site or workshop beside you to call for"
    TOO_FAR = "that agent is in sight but too far away; move closer"
    NOT_IN_FORCE = "that institution is not in force"
    TOO_MANY_NOTICES = "you have posted as many notices as you may today"
    NOTHING_TO_PLEDGE = "no great work needs goods now"
    ALREADY_PLEDGED = "you have a pledge open already"
    BAD_PLEDGE = "the pledge's units or days are 0, or past the limit"
    LACKS_MONEY = "you do not carry that much money"
    NOBODY_TO_FINE = "no other living founder has that id"
    FREE_FINE = "a fine must cost you at least 1"
    FIXED_LEVY = "the levy's rate is fixed"
    BAD_RATE = "a rate is at most 100 percent"
    SAME_VOTE = "that is your vote already"


@inline_rule
def fault_if(faulty: bool, reason: Reason) -> Reason:
    return reason if faulty else Reason.OK


@inline_rule
def first_fault(*reasons: Reason) -> Reason:
    """The first reason that is not OK. Working them all out is quicker than a branch for each."""
    first = Reason.OK
    for reason in reasons:
        first = reason if first == Reason.OK else first
    return first
