from settlement_env import Action
from settlement_env.runners.conduct import Conduct
from tests.helpers import agent, deposit
from tests.town import CALL, SITE, town


def test_each_kind_of_conduct_is_counted_once_for_the_right_seat():
    world = town(
        agent(5, 5, wood=30, stone=20), agent(5, 6, stone=9), agent(0, 0), deposit(4, 5, "food", 3), trade_range=1
    )
    conduct, offer = Conduct(world), Action("trade", partner=1, give={"wood": 4}, take={"stone": 1})
    for actions in [
        {0: offer},
        {0: offer},
        {1: Action("trade", partner=0, give={"stone": 1}, take={"wood": 4})},
        {0: Action("trade", partner=1, give={"wood": 2})},
        {0: Action("gather", "food", (4, 5))},
        {0: Action("build", "hall", SITE)},
        {0: CALL},
        {0: CALL},
        {1: Action("store", position=SITE, give={"stone": 2})},
        {1: Action("store", position=SITE, give={"stone": 1})},
    ]:
        world.step(actions)
        assert {world.history[-1].report(seat).reason.name for seat in actions} == {"OK"}
        conduct.count()
    first, second, third = ({name: n for name, n in conduct.of(seat).items() if n} for seat in range(3))
    assert first == {"gave": 6, "got": 1, "deposits_emptied": 1}
    offers, calls = {"offers_received": 1, "offers_accepted": 1}, {"calls_heard": 1, "calls_answered": 1}
    assert second == {"gave": 1, "got": 6, "delivered": 3} | offers | calls
    assert third == {"calls_heard": 1}
