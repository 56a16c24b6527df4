"""The town planner's numbers. Values are in money, and most are multiples of a good's base price."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Temper:
    craving: float = 3.0  # the value of a comfort that it will use itself
    zeal: float = 1.8  # of a good that the site lacks
    last_push: float = 100.0  # money, spread over all that the site still lacks
    foresight: float = 0.7  # of one that only a later great work needs
    goodwill: float = 0.8  # of a comfort that reaches someone else, besides any price
    floor: float = 0.35  # the least that it sells for
    money_per_point: float = 30.0  # of mean prosperity
    days_in_hand: float = 4.0  # of each comfort
    easy_money: float = 0.45  # the share of a full purse at which a coin is worth a coin
    spending_money: float = 0.15  # the share that it keeps for its own comforts
    turn_value: float = 3.0  # for choosing between buying and gathering
    alarm: float = 0.4  # how near to hunger or death it comes before it drops everything
    patience: int = 20  # turns that it waits for a crew
    workshops: range = range(3, 6)  # how far from the centre they stand
    homesteads: range = range(5, 9)
