"""A script that stands in for a language model in `village`. It reads only the prompt, and remembers only by its note.

    python examples/stand_in.py &
    settlement arena llm:stand-in --base-url http://127.0.0.1:8765/v1 --errands --seatings copies

It costs nothing, so it is also a way to try a command before paying for it.
"""

import json
import math
import random
import re
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

COSTS = {"house": (5, 5), "farm": (8, 3), "well": (3, 8), "storage": (10, 10), "market": (15, 15)}  # wood, stone
# What to own, and with how many turns left. Producers need time to fill, and the rest only decay.
PRODUCERS, OTHERS = ("well", "farm"), ("house", "storage", "market")
PLAN = [
    *((kind, count, 240) for count in (1, 3, 5) for kind in PRODUCERS),
    *((kind, 1, 120) for kind in OTHERS),
    ("storage", 1, 240),
    *((kind, 2, 90) for kind in OTHERS),
    *((kind, 7, 240) for kind in PRODUCERS),
    *((kind, 3, 60) for kind in OTHERS),
]
MEETING = 50  # turns left when they gather to greet each other
THIRST = 72  # turns that it lives without water
LAST_LOAD = 20  # turns left when goods in hand come to be worth more than another building
PLACE = r"\[(\d+), ?(\d+)\]"
WALK = r" \([^)]*\)"
FAILED_AT = PLACE + r"(?: ended: (?:you know of no|there is no|another|the way)|, )"
GREETINGS, STORED = 22, 150  # the most in a life, since each costs a call
LAND_SYMBOLS = ",.t^"
RING = [(-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0)]
FOUND_ON = {"wood": "t", "stone": "^"}
HOME = (32, 32)  # the middle of the map, where they all meet
TOUR = [(43, 32), (40, 40), (32, 43), (24, 40), (21, 32), (24, 24), (32, 21), (40, 24)]


def find(pattern, text):
    return re.findall(pattern, text, re.S)


def goods_in(text):
    return {good: int(units) for units, good in find(r"(\d+) (\w+)", text)}


class Turn:
    """What the prompt says."""

    def __init__(self, prompt):
        self.sections = dict(part.split("\n", 1) for part in f"\n\n{prompt}".split("\n\n# ")[1:])
        self.turn, self.left, self.energy = self.numbers(r"Turn (\d+), (\d+) left.*?Energy (\d+)")[0]
        self.night = "; day" not in self.sections["State"]
        self.position = self.numbers(f"at {PLACE}:")[0]
        self.carried = goods_in(self.line("You carry"))
        self.to_live = self.turns_until(r"you die at the end of turn (\d+)") + 1
        self.is_famished = "hungry." in self.sections["State"] or self.turns_until(r"hungry from turn (\d+)") < 16
        self.note = {"day": 0, "told": [], "stop": None, "greeted": [], "greetings": 0, "avoid": []}
        self.note |= json.loads(json.loads(self.sections.get("Your note", '"{}"')))
        self.note["avoid"] = [entry for entry in self.note["avoid"] if entry[2] > self.turn - 24]
        for place in self.numbers(FAILED_AT, "Last outcome"):
            self.avoid(place)

    def avoid(self, place):
        self.note["avoid"] = [*self.note["avoid"][-5:], [*place, self.turn]]

    def avoids(self, place, within=0):
        return any(math.dist(place, entry[:2]) <= within for entry in self.note["avoid"])

    def numbers(self, pattern, section="State"):
        return [tuple(map(int, found)) for found in find(pattern, self.sections.get(section, ""))]

    def turns_until(self, deadline):
        return min((int(turn) - self.turn for turn in find(deadline, self.sections["Deadlines"])), default=math.inf)

    def line(self, start, section="State"):
        return "".join(re.findall(rf"^{start}([^.\n]*)", self.sections.get(section, ""), re.M))

    def owned(self, kind):
        """The place of each, and the first figure of its stock."""
        return {
            (int(x), int(y)): int(n or 0)
            for x, y, n in find(PLACE + WALK + r" ?(\d*)", self.line(kind, "Your buildings"))
        }

    def cost(self, kind):
        mine = self.numbers(rf"{kind} (\d+) wood, (\d+) stone")
        return dict(zip(("wood", "stone"), mine[0] if mine else COSTS[kind], strict=True))

    @cached_property
    def cells(self):
        (_, *xs), *rows = map(str.split, self.sections["View"].splitlines()[:-1])
        return {(int(x), int(y[2:])): symbol for y, *row in rows for x, symbol in zip(xs, row, strict=True)}

    @cached_property
    def steps(self):
        """To each cell in sight that it can walk to."""
        cells, steps, queue = self.cells, {self.position: 0}, [self.position]
        for x, y in queue:
            for place in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                if place not in steps and cells.get(place, "?") in LAND_SYMBOLS:
                    steps[place] = steps[x, y] + 1
                    queue.append(place)
        return steps

    def may_reach(self, place):
        """False if it can see that every cell beside the place is blocked."""
        return any(self.cells.get((place[0] + dx, place[1] + dy), "?") in LAND_SYMBOLS + "@?" for dx, dy in RING)

    def way(self, errand):
        return self.far(errand["parameters"].get("position") or errand["parameters"]["building_position"])

    def far(self, place):
        return abs(place[0] - self.position[0]) + abs(place[1] - self.position[1])


def act(action_type, **parameters):
    return {"action_type": action_type, "parameters": parameters}


def wander(me, centre, reach, rng):
    return act("go_to", position=[min(max(axis + rng.randint(-reach, reach), 0), 63) for axis in centre])


def explore(me, good):
    """Toward the land that has such deposits, or else round the middle of the map."""
    likely = [place for place, symbol in me.cells.items() if symbol == FOUND_ON[good] and me.far(place) > 4]
    if likely := [place for place in likely if not me.avoids(place, within=5)]:
        me.avoid(place := max(likely, key=me.far))
        return act("go_to", position=place)
    stop = me.note["stop"]
    stop = me.note["stop"] = TOUR.index(min(TOUR, key=me.far)) if stop is None else (stop + 1) % len(TOUR)
    return act("go_to", position=TOUR[stop])


def sources(me, good):
    """Each place that it knows to have some, and how much."""
    kind = {"food": "farm", "water": "well"}.get(good, "none")
    held = {(x, y): units for x, y, units in me.numbers(rf"{kind} {PLACE}{WALK} (\d+)", "Other buildings in sight")}
    for place, units in me.owned(kind).items():  # those out of sight have had time to fill
        held[place] = units if math.dist(place, me.position) < 5 else max(units, 12)
    lying = dict.fromkeys(me.numbers(f"{good} {PLACE}", "Landmarks"), 20)
    in_sight = find(rf"(\d+) at {PLACE} \((?!no way)", me.line(good, "Nearest deposits in sight"))
    lying |= {(int(x), int(y)): int(units) - 10 for units, x, y in in_sight}
    return held, lying


def fetch(me, good, within=99):
    held, lying = sources(me, good)
    places = {place: units for place, units in (held | lying).items() if units >= 8 and me.far(place) <= within}
    places = {place: units for place, units in places.items() if not me.avoids(place) and me.may_reach(place)}
    if not places:
        return None
    place = max(places, key=lambda place: min(places[place], 30) - 2 * me.far(place))
    if place in held:
        return act("retrieve", building_position=place, resources={good: 30})
    return act("gather_until_full", position=place)


def build(me, kind, rng):
    if lacking := [good for good, units in me.cost(kind).items() if me.carried.get(good, 0) < units]:
        errands = [errand for good in lacking if (errand := fetch(me, good))]
        return min(errands, key=me.way, default=None) or explore(me, lacking[0])
    cells, sites = me.cells, []
    for (x, y), symbol in cells.items():
        around = [cells.get((x + dx, y + dy), "?") for dx, dy in RING]
        blocked = [each not in LAND_SYMBOLS + "@A?" for each in around]
        gaps = sum(before > after for before, after in zip(blocked, blocked[1:] + blocked[:1], strict=True))
        is_free = symbol in LAND_SYMBOLS and not set(around) & set("HFUGM") and not me.avoids((x, y))
        if is_free and gaps < 2:  # with two, it might block a way
            walk = min((n for (a, b), n in me.steps.items() if max(abs(a - x), abs(b - y)) <= 3), default=99)
            if kind not in ("house", "market"):  # it must be able to come back to it
                walk += min(me.steps.get((x + dx, y + dy), 16) for dx, dy in RING) / 3 - 1
            packs_well = x % 2 == y % 2 == 0
            worth = (kind == "farm" and symbol == ",") + packs_well - walk - 4 * ("?" in around)
            sites.append((worth - (math.dist((x, y), HOME) - math.dist(me.position, HOME)) / 5, (x, y)))
    sites = [site for site in sites if site[0] > -10]
    if max(sites, default=[-9])[0] < -3 and len(cells) < 50 and "scout" in me.sections["Valid actions"]:
        return act("scout")
    outward = [axis + (4 if axis > middle else -4) for axis, middle in zip(me.position, HOME, strict=True)]
    return act("build", building_type=kind, position=max(sites)[1]) if sites else wander(me, outward, 2, rng)


def talk(me):
    note, day = me.note, me.turn // 24
    if note["day"] != day:
        note.update(day=day, greeted=[])
    for other, load in find(r"agent (\d+) at [^\n]*; carries ([^\n]*)", me.sections.get("Agents in sight", "")):
        theirs = goods_in(load)
        spare = [good for good, units in me.carried.items() if units >= 10 and theirs.get(good, 0) <= 25]
        if spare and note["greeted"].count(int(other)) == 1 and me.energy >= 5 and note["greetings"] < GREETINGS:
            note.update(greeted=[*note["greeted"], int(other)], greetings=note["greetings"] + 1)
            return act("trade", with_id=int(other), offer={spare[-1]: 5}, request={})
    for other, apart in me.numbers(r"agent (\d+) at [^\n]*within (\d+)", "Agents in sight"):
        if apart > 5 or me.energy < 2:
            break
        has_news = me.turn < 48 and (sources(me, "stone")[1] or sources(me, "food")[1])
        if has_news and len(note["told"]) < 3 and other not in note["told"]:
            note["told"].append(other)
            return act("communicate", to_id=other, type="share_info")
        if me.left < 200 and other not in note["greeted"] and note["greetings"] < GREETINGS:
            note.update(greeted=[*note["greeted"], other], greetings=note["greetings"] + 1)
            return act("communicate", to_id=other, type="social")
    return None


def is_dry(me):
    return not me.carried.get("water") and me.to_live < math.inf


def drink(me, rng):
    """One sip lasts three days. Deposits of water are often out of reach, so it looks to the wells."""
    hours, own = THIRST - me.to_live, me.owned("well")
    if not is_dry(me):
        return None
    lacking = [fetch(me, good) for good, units in me.cost("well").items() if me.carried.get(good, 0) < units]
    wells = dict.fromkeys(me.numbers(f"well {PLACE}", "Landmarks"), 5) | sources(me, "water")[0]
    wells = [place for place, units in wells.items() if units and (not me.avoids(place) or hours > 56)]
    well = min(wells, key=me.far, default=None)
    if not (own or lacking) and 8 <= hours < 66 and not (well and me.far(well) < 3):
        return build(me, "well", rng) if me.energy >= 20 or me.night else sleep(me)
    if well and hours >= (24 if me.far(well) < 5 else 44 if me.far(well) < 12 else 36):
        return act("retrieve", building_position=well, resources={"water": 30})
    if hours >= 44 and not (wells or all(lacking) or fetch(me, "water")):
        me.note["avoid"] = []  # whoever was in the way may have gone
    if own or not lacking or not (water := fetch(me, "water")):
        return None
    digging = steps_through(me, lacking) + 6 * len(lacking) if all(lacking) else math.inf
    if me.way(water) <= 4 or (hours >= 20 and not wells and 1.6 * me.way(water) < digging > (56 - hours) / 1.3):
        return water
    return None


def steps_through(me, errands):
    places = [me.position, *(errand["parameters"]["position"] for errand in sorted(errands, key=me.way))]
    return sum(abs(a - x) + abs(b - y) for (a, b), (x, y) in pairwise(places))


def eat(me):
    """The hungry hardly gain by resting, so food comes first."""
    if me.carried.get("food", 0) > 2 or me.left < 24:
        return None
    is_urgent = not me.owned("farm") or me.is_famished
    return fetch(me, "food", 99 if is_urgent else 5)


def learn(me):
    if "no profession" in me.line("You are"):
        return act("specialize", profession="builder")
    return act("train") if '"train"' in me.sections["Valid actions"] else None


def stock_up(me):
    storages = [place for place in me.owned("storage") if not me.avoids(place)]
    for good in ("stone", "wood"):
        if me.carried.get(good, 0) < 15 and (errand := fetch(me, good, 14)):
            return errand
    goods = {good: 30 for good in ("wood", "stone") if me.carried.get(good, 0) >= 15 and fetch(me, good, 12)}
    if storages and goods and me.left > 20 and me.note.get("stored", 0) < STORED:
        nearest = min(storages, key=me.far)
        me.note["stored"] = me.note.get("stored", 0) + 30 * len(goods)
        return act("store", building_position=nearest, resources=goods)
    return None


def sleep(me):
    """A day without energy is the time to plan, which makes tomorrow cheaper."""
    if is_dry(me) and me.to_live <= 28:  # a hungry sleep takes all night
        return act("rest") if me.night else act("wait_for", turns=3 if "food" in me.carried else 12 - me.turn % 24)
    planned, me.note["planned"] = me.note.get("planned"), me.note["day"]
    return act("plan") if planned != me.note["day"] < 9 and not me.night else act("sleep")


def choose(me, rng):
    if me.to_live <= 28 and (me.energy >= 15 or me.night) and (errand := drink(me, rng)):
        return errand
    if words := talk(me):
        return words
    if me.energy < 15 and not me.night:
        return sleep(me)
    if action := (me.energy >= 10 and learn(me)) or drink(me, rng) or eat(me):
        return action
    can_go_home = 9 < me.far(HOME) < 22
    if 15 < me.left < MEETING and can_go_home and me.note["greetings"] < GREETINGS / 2:
        return wander(me, HOME, 2, rng)
    if me.left < LAST_LOAD and (errand := stock_up(me)):
        return errand
    for kind, count, left in PLAN:
        if me.left <= left and len(me.owned(kind)) < count:
            return build(me, kind, rng) if me.energy >= 20 or me.night else sleep(me)
    return stock_up(me) or (wander(me, HOME, 3, rng) if can_go_home and me.left > 12 else act("wait_for", turns=16))


def reply_to(request):
    _, prompt, *retry = (message["content"] for message in request["messages"])
    me = Turn(prompt)
    for place in re.findall(PLACE, retry[0].partition('"note"')[0] if retry else ""):
        me.avoid(map(int, place))
    action = choose(me, random.Random(prompt + "".join(retry)))
    if retry and "no way" in retry[1] and "position" in action["parameters"]:
        action = act("wait_for", turns=2)  # someone may be in the way, and a second failure would lose the note too
    return json.dumps(action | {"note": json.dumps(me.note)})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps({"choices": [{"message": {"content": reply_to(request)}, "finish_reason": "stop"}]})
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 64
    ThreadingHTTPServer(("127.0.0.1", 8765), Handler).serve_forever()
