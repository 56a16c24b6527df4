// The words and figures beside the map. Text enters the page only as text nodes, never as markup.

const FEED_LENGTH = 40;
const MOST_REGARDS = 12;
const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

class Panels {
  #rows;
  #nearSight = new Set();
  #folded = new Map(["prompt", "system_prompt"].map((name) => [name, true])); // which notes the reader has closed

  constructor(replay, art, { follow, goTo, refresh }) {
    Object.assign(this, { replay, art, goTo });
    document.title = `${replay.scenario}: a Settlement replay`;
    byId("title").textContent = replay.scenario;
    byId("about").textContent = `seed ${replay.seed}, ${replay.width} × ${replay.height}`;
    byId("cut-short").hidden = replay.turns.at(-1).over;
    const things = [...replay.names.resources, ...replay.names.buildings];
    byId("legend").append(
      ...Object.entries(art.terrainColours).map(([name, colour]) => element("span", {}, swatch(colour), name)),
      ...things.map((name) => element("span", {}, art.icon(art.thingSprites[name], 16), ` ${name}`)),
    );
    this.#rows = replay.players.map((name, seat) => this.#newRow(name, seat, follow));
    byId("roster").append(...this.#rows.map((row) => row.button));
    const notice = (entries) => {
      for (const { target, isIntersecting } of entries) this.#nearSight[isIntersecting ? "add" : "delete"](target);
      refresh();
    };
    const observer = new IntersectionObserver(notice, { root: byId("roster"), rootMargin: "200px" });
    for (const { button } of this.#rows) observer.observe(button);
  }

  // `seat` is the agent followed or null, and `witness` that agent if only what it knew may be shown.
  show({ seat, witness, group, scores }) {
    const { replay, art } = this;
    const { day, hour, night } = replay.now;
    const [score, prosperity, ...pillars] = scores[replay.at];
    byId("clock").replaceChildren(
      art.icon(night ? "moon" : "sun", 22),
      `Day ${day}, ${String(hour).padStart(2, "0")}:00`,
    );
    byId("turn").textContent = `${replay.at} / ${replay.last}`;
    const measure = replay.scoredOverTime ? "Mean prosperity" : "Prosperity";
    byId("whose").textContent = seat === null ? measure : `${measure} of agent ${seat}`;
    byId("now").textContent = replay.scoredOverTime ? `now ${prosperity.toFixed(1)}` : "";
    byId("prosperity").textContent = score.toFixed(1);
    byId("pillars").replaceChildren(
      ...replay.names.pillars.map((name, at) =>
        element("span", {}, swatch(art.pillarColours[name]), name, element("b", {}, pillars[at].toFixed(2))),
      ),
    );
    const living = replay.agents.filter((agent) => agent.alive).length;
    byId("alive").textContent = witness ? "in sight" : `${living} of ${replay.agents.length} alive`;
    drawChart(byId("chart"), replay, art, scores);
    for (const agent of replay.agents) this.#showRow(agent, seat, witness);
    byId("agent").hidden = seat === null;
    if (seat !== null) this.#showAgent(replay.agents[seat]);
    this.#showFeed(seat, group);
  }

  // What stands on a cell, in words.
  describe(cell, witness) {
    const { replay } = this;
    const here = (thing) => distance(thing, cell) === 0;
    const lines = [`[${cell.x}, ${cell.y}] ${replay.names.terrains[replay.terrainAt(cell.x, cell.y)]}`];
    const deposit = replay.depositAt(cell.x, cell.y);
    if (deposit) lines.push(`${deposit.amount} ${deposit.resource}`);
    for (const building of replay.buildings.filter(here)) {
      const work = replay.workOf(building);
      if (work) {
        const needs = Object.entries(replay.town.works[work]).map(
          ([good, units]) => `${building[good]} of ${units} ${good}`,
        );
        lines.push(...(replay.conditionOf(building) < 1 ? [`the site of the ${work}`, ...needs] : [`the ${work}`]));
        continue;
      }
      const owner = building.owner < 0 ? "public" : `agent ${building.owner}'s`;
      lines.push(`${owner} ${replay.names.buildings[building.kind]}, durability ${building.durability}`);
      if (!witness || building.owner === witness.number) {
        lines.push(`holds ${this.#goods(replay.names.resources.map((name) => building[name]))}`);
      }
    }
    for (const agent of replay.agents.filter((each) => each.alive && here(each))) lines.push(`agent ${agent.number}`);
    return lines.join("\n");
  }

  #newRow(name, seat, follow) {
    const { replay, art } = this;
    const amounts = replay.names.resources.map(() => new Text());
    const goods = replay.names.resources.flatMap((resource, at) => [
      art.goodIcon(resource, 16),
      element("span", {}, amounts[at]),
    ]);
    const [energy, score] = [element("span", { className: "bar", title: "Energy" }), new Text()];
    const job = new Text();
    const joys = Object.keys(art.enjoymentColumns).map((good) => [
      good,
      element("span", { className: "bar", title: `Enjoyment of ${good}` }),
    ]);
    const comforts = element(
      "span",
      { className: "comforts" },
      ...joys.flatMap(([good, bar]) => [art.goodIcon(good, 14), bar]),
    );
    const button = element(
      "button",
      { className: "row", onclick: () => follow(seat) },
      art.icon(art.settler(seat), 34),
      element("span", { className: "name", title: name }, name, element("small", { className: "muted" }, job)),
      energy,
      element("b", { title: "Prosperity" }, score),
      element("span", { className: "goods" }, ...goods),
      joys.length ? comforts : "",
    );
    return { button, amounts, energy, score, job, joys, profession: -1 };
  }

  // Rows that are scrolled far out of sight are left stale, since a crowd's roster is the slowest thing to update.
  #showRow(agent, seat, witness) {
    const { replay, art } = this;
    const row = this.#rows[agent.number];
    const stranger = witness && witness !== agent;
    row.button.hidden = Boolean(stranger) && !(agent.alive && sees(witness, agent));
    if (row.button.hidden || (!witness && !this.#nearSight.has(row.button))) return;
    row.button.classList.toggle("dead", !agent.alive);
    row.button.ariaPressed = agent.number === seat;
    const profession = replay.names.professions[agent.profession];
    if (row.profession !== agent.profession) {
      row.profession = agent.profession;
      row.button.firstChild.replaceWith(art.icon(art.settler(agent.number, profession), 34));
    }
    const goodsHidden = stranger && distance(witness, agent) > replay.scales.trade_range;
    replay.names.resources.forEach((name, at) => {
      rewrite(row.amounts[at], goodsHidden ? "?" : agent[name]);
      if (replay.town) row.amounts[at].parentNode.classList.toggle("none", !goodsHidden && !agent[name]);
    });
    rewrite(row.job, replay.town && profession ? ` ${profession} ${stranger ? "" : agent.level}` : "");
    for (const [good, bar] of row.joys)
      fill(bar, stranger ? 0 : agent[art.enjoymentColumns[good]] / replay.thousandths);
    rewrite(row.score, stranger ? "?" : Math.round(agent[replay.scoreColumn] / replay.thousandths));
    fill(row.energy, stranger ? 0 : agent.energy / replay.scales.max_energy);
  }

  #showAgent(agent) {
    const { replay } = this;
    const seat = agent.number;
    const profession = replay.names.professions[agent.profession];
    const job = profession ? `Level ${agent.level} ${profession}` : "No profession";
    const act = replay.acts.get(seat);
    const allies = replay.alliesOf(seat);
    const regards = replay.agents
      .map(({ number }) => [number, replay.regard(seat, number)])
      .filter(([, regard]) => regard)
      .sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]))
      .slice(0, MOST_REGARDS);
    const joys = Object.entries(this.art.enjoymentColumns).map(
      ([good, column]) => `${good} ${(agent[column] / replay.thousandths).toFixed(2)}`,
    );
    const fact = (label, parts, className = "") =>
      parts.length ? element("p", { className }, element("span", { className: "muted" }, `${label} `), ...parts) : "";
    byId("agent-name").replaceChildren(this.#badge(seat), replay.players[seat]);
    byId("agent-facts").replaceChildren(
      element("p", {}, agent.alive ? `${job}, at [${agent.x}, ${agent.y}] with ${agent.energy} energy.` : "Dead."),
      fact(
        "Allies",
        allies.flatMap((ally) => [this.#badge(ally), " "]),
      ),
      fact(
        "Regard",
        regards.flatMap(([other, regard]) => [this.#badge(other), `\u00a0${regard} `]),
      ),
      fact("Enjoyment", joys.length ? [joys.join(", ")] : []),
      fact("Outcome", act ? [act.told] : [], act?.outcome === "done" ? "" : "failed"),
    );
    this.#showNotes(replay.now.notes?.[seat] ?? {}, act?.told);
  }

  // Text gets a section that folds; numbers and the like share a line.
  #showNotes(notes, shownAlready) {
    const given = Object.entries(notes).filter(
      ([, value]) => value !== null && value !== shownAlready && value.length !== 0,
    );
    const isBrief = ([, value]) => ["number", "boolean"].includes(typeof value);
    const sections = given
      .filter((note) => !isBrief(note))
      .map(([name, value]) => {
        const text = typeof value === "string" ? value : JSON.stringify(value, null, 1);
        const summary = element("summary", { onclick: () => this.#folded.set(name, summary.parentNode.open) }, name);
        return element("details", { open: !this.#folded.get(name) }, summary, element("pre", {}, text));
      });
    const brief = given.filter(isBrief).map(([name, value]) => `${name} ${value}`);
    byId("notes").replaceChildren(...sections, element("p", { className: "muted" }, brief.join(", ")));
  }

  #showFeed(seat, group) {
    const { events, at } = this.replay;
    const items = [];
    for (
      let index = events.findLastIndex((event) => event.turn <= at);
      index >= 0 && items.length < FEED_LENGTH;
      index--
    ) {
      const event = events[index];
      if (group !== "All" && event.group !== group) continue;
      if (seat !== null && ![event.seat, event.other, ...(event.hearers ?? [])].includes(seat)) continue;
      const words = element("span", {}, ...this.#words(event));
      const properties = { className: event.turn === at ? "now" : "", onpointerdown: () => this.goTo(event.turn) };
      items.push(element("li", properties, element("time", {}, event.turn), words));
    }
    byId("feed").replaceChildren(...(items.length ? items : [element("p", { className: "muted" }, "Nothing yet.")]));
  }

  #words({ event, seat, other, kind, what, give, take, moved, message, amount, hearers, comforts }) {
    const [who, whom] = [seat, other].map((party) => (party === undefined ? "" : this.#badge(party)));
    const plain = (name) => String(name).replaceAll("_", " ");
    switch (event) {
      case "trade":
        if (!take) return [who, ` gave ${this.#goods(give)} to `, whom];
        return [who, ` ${moved ? "traded" : "offered"} ${this.#goods(give)} to `, whom, ` for ${this.#goods(take)}`];
      case "communicate":
        return [who, " to ", whom, ` (${plain(kind)}) `, message ? element("q", {}, message) : ""];
      case "called": {
        const heard = hearers.length ? hearers.flatMap((hearer) => [" ", this.#badge(hearer)]) : [" nobody"];
        const words = message ? [" ", element("q", {}, message)] : [];
        return [who, ` called for help${what ? ` at the ${what}` : ""}, heard by`, ...heard, ...words];
      }
      case "market":
        return [who, ` ${this.#dealings(moved)}`];
      case "delivered":
        return [who, ` delivered ${this.#goods(moved?.map((units) => -units))} to the ${what}`];
      case "finished":
        return [element("b", {}, `The ${what} stands`)];
      case "promoted":
        return [who, ` reached level ${amount}`];
      case "enjoyed":
        return [who, ` enjoyed ${comforts.map((each) => `${each.amount} ${each.what}`).join(", ")}`];
      case "allied":
        return [who, " and ", whom, " became allies"];
      case "estranged":
        return [who, " and ", whom, " are allies no more"];
      case "collaborate":
        return [who, " collaborated with ", whom];
      case "build":
        return [who, Object.hasOwn(this.art.works, kind) ? ` laid out the ${kind}` : ` built a ${kind}`];
      case "specialize":
        return [who, ` specialized as ${kind}`];
      case "collapsed":
        return who ? [who, ` lost a ${what} to decay`] : [`A public ${what} collapsed`];
      case "exhausted":
        return [who, ` exhausted a deposit of ${what}`];
      case "achieved":
        return [who, ` achieved "${plain(what)}"`];
      case "won":
        return ["The settlement has won"];
      default:
        return [who, ` ${plain(event)}`];
    }
  }

  // What really changed hands at the market, which may be less than was asked.
  #dealings(moved = []) {
    const { names, town } = this.replay;
    const money = names.resources.indexOf(town?.money);
    const [sold, bought] = [-1, 1].map((sign) =>
      moved.map((units, at) => (at === money ? 0 : Math.max(sign * units, 0))),
    );
    const gain = moved[money] ?? 0;
    const price = `${Math.abs(gain)} ${town?.money}`;
    if (!bought.some(Boolean)) return `sold ${this.#goods(sold)} for ${price}`;
    if (!sold.some(Boolean)) return `bought ${this.#goods(bought)} for ${price}`;
    return `sold ${this.#goods(sold)}, bought ${this.#goods(bought)} and ${gain < 0 ? "paid" : "gained"} ${price}`;
  }

  #goods(units = []) {
    const { resources } = this.replay.names;
    return units.flatMap((count, at) => (count ? [`${count} ${resources[at]}`] : [])).join(" and ") || "nothing";
  }

  #badge(seat) {
    const badge = element("b", { className: "seat", title: this.replay.players[seat] }, seat);
    badge.style.background = this.art.seatColour(seat);
    return badge;
  }
}

function sees(agent, place) {
  return Boolean(agent.alive) && distance(agent, place) <= agent.sight;
}

function swatch(colour) {
  const made = element("span", { className: "swatch" });
  made.style.background = colour;
  return made;
}

function fill(bar, share) {
  bar.style.setProperty("--level", `${100 * share}%`);
}

// Leaves unchanged text alone, which spares the browser laying out a long roster again.
function rewrite(node, value) {
  if (node.data !== String(value)) node.data = value;
}
