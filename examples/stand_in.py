"""A script that stands in for a language model. It plays by jobs, and reads only the rulebook and the prompt.

    python examples/stand_in.py &
    settlement arena llm:stand-in --base-url http://127.0.0.1:8765/v1 --scenario town --action-mode jobs

It costs nothing, so it is also a way to try a command before paying for it.
"""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEPT = 5  # units of a comfort that it keeps for itself
LOAD = 12  # units that are worth a walk
SHELF = 20  # units of a good that the market should have
HOLDINGS = 2  # of each building that yields food or water


def sections(text):
    return dict(part.split("\n", 1) for part in f"\n\n{text}".split("\n\n# ")[1:])


def goods(text):
    return {good: int(units) for units, good in re.findall(r"(\d+) ([a-z_]+)", text)}


def after(start, text):
    """The rest of the sentence."""
    return "".join(re.findall(rf"{start}([^.\n]*)", text)[:1])


class Turn:
    """What the rulebook and the prompt say."""

    def __init__(self, rulebook, prompt):
        rules, now = sections(rulebook), sections(prompt)
        self.jobs = dict(row.partition(" ")[::2] for row in re.split("; |\n", now["Jobs"]))
        self.carried, self.left = goods(after("You carry", prompt)), int(after(r"Turn \d+, ", prompt).split()[0])
        self.comforts = goods(after("if you carry them:", rulebook))
        self.lacks = goods(after("(?:lacks|lacked|will need|It needs)", now.get("Great work", "")))
        self.work = after("(?:The site of the|The) ", now.get("Great work", "")).partition(" ")[0]
        self.stock = {good: int(n) for good, n in re.findall(r"(\w+) [\d.]+ \((\d+)\)", now.get("Prices", ""))}
        self.call = after("called from the ", now.get("Call", "")).partition(" ")[0]
        self.producers = re.findall(r"- (\w+): [^\n]*; makes ", rules["Buildings"])
        profession = after(r"\]: ", now["State"]).split()[0]
        self.recipes = {  # of its own profession: what each building makes, and from what
            building: (next(iter(goods(makes))), goods(takes))
            for building, makes, takes, others in re.findall(
                r"- (\w+): makes (.*?)(?: from (.*?))?(?:; (\w+)s only.*|; a crew.*)?$", rules.get("Recipes", ""), re.M
            )
            if others in ("", profession)
        }

    def has(self, good):
        return self.carried.get(good, 0)

    def spare(self, good):
        used = any(good in takes and f"build_{building}" in self.jobs for building, (_, takes) in self.recipes.items())
        return self.has(good) - KEPT * (good in self.comforts) - LOAD * (used and good not in self.lacks)

    def figure(self, job, what):
        return int("".join(re.findall(rf"(\d+){what}", self.jobs.get(job, ""))[:1]) or 0)


def wishes(me):
    """Jobs, the most pressing first. Each may or may not be possible."""
    yield "decline"
    yield from ("finish", f"build_{me.work}")
    if me.call in me.recipes and me.has(me.recipes[me.call][0]) < 2 * LOAD:
        yield "answer"
    yield "continue"
    for good in me.comforts:
        if me.has(good) < 2 and me.stock.get(good):
            yield f"buy_{good}"
    for good in me.comforts:
        if me.spare(good) >= KEPT and me.figure(f"give_{good}", " in want"):
            yield f"give_{good}"
    for good, units in me.lacks.items():
        if me.spare(good) >= min(units, LOAD):
            yield f"deliver_{good}", me.spare(good)
    for good, _ in me.recipes.values():
        if me.spare(good) >= LOAD and me.stock.get(good, 0) < SHELF / 2 and good not in me.lacks:
            yield f"sell_{good}"
    yield from making(me)
    for good in me.lacks:
        yield f"fetch_{good}"
    for kind in me.producers:
        if me.figure(f"build_{kind}", " yours") < HOLDINGS:
            yield f"build_{kind}"
    if me.figure("repair", "% worn") > 50:
        yield "repair"
    if not me.comforts:  # where owning things is what scores
        yield from ("specialize_builder", "train", "greet")
        yield from sorted(
            (job for job in me.jobs if job.startswith("build_")), key=lambda job: me.figure(job, " yours")
        )
    yield from (("go_to",) if me.figure("go_to", "t") > 6 else ())


def making(me):
    """What is wanted of its profession, the good that it has least of first."""
    inputs = {good for _, takes in me.recipes.values() for good in takes}
    for building, (good, takes) in sorted(me.recipes.items(), key=lambda recipe: me.has(recipe[1][0])):
        if me.has(good) < 2 * LOAD and (good in me.comforts or good in me.lacks or good in inputs or me.comforts):
            if not me.figure(f"build_{building}", " (?:known|yours)"):
                yield f"build_{building}"
            yield f"work_{building}"
            if f"build_{building}" in me.jobs:
                yield from (
                    f"buy_{each}" for each, units in takes.items() if me.has(each) < units and me.stock.get(each)
                )


def reply_to(request):
    me = Turn(*(message["content"] for message in request["messages"][:2]))
    for wish in wishes(me):
        job, *amount = (wish,) if isinstance(wish, str) else wish
        if job in me.jobs and me.figure(job, " times") < 2:
            return json.dumps({"job": job} | dict(zip(["amount"], amount, strict=False)))
    return json.dumps({"job": "idle"})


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
