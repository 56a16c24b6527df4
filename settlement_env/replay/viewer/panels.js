// The clock, the scores, the legend and the roster.

class Panels {
  #rows;
  #tabStop;
  #nearSight = new Set();

  constructor(replay, art, { follow, refresh }) {
    Object.assign(this, { replay, art });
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
    this.#tabStop = new TabStop(byId("roster"));
    const notice = (entries) => {
      for (const { target, isIntersecting } of entries) this.#nearSight[isIntersecting ? "add" : "delete"](target);
      refresh();
    };
    const observer = new IntersectionObserver(notice, { root: byId("roster"), rootMargin: "200px" });
    for (const { button } of this.#rows) observer.observe(button);
  }

  // `seat` is the agent followed or null, and `witness` that agent if only what it knew may be shown.
  show({ seat, witness, scores }) {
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
    const share = replay.sharePlayed();
    byId("final-score").hidden = share === 1;
    byId("final-score").textContent =
      `Nobody lived past turn ${replay.at}, so the score over all ${replay.scales.max_cycles} turns is ` +
      `${(score * share).toFixed(1)}.`;
    byId("pillars").replaceChildren(
      ...replay.names.pillars.map((name, at) =>
        element("span", {}, swatch(art.pillarColours[name]), name, element("b", {}, pillars[at].toFixed(2))),
      ),
    );
    const living = replay.agents.filter((agent) => agent.alive).length;
    byId("alive").textContent = witness ? "in sight" : `${living} of ${replay.agents.length} alive`;
    for (const agent of replay.agents) this.#showRow(agent, seat, witness);
    this.#tabStop.offer(this.#rows[seat ?? 0].button);
  }

  #newRow(name, seat, follow) {
    const { replay, art } = this;
    const amounts = replay.names.resources.map(() => new Text());
    const goods = replay.names.resources.flatMap((resource, at) => [
      art.goodIcon(resource, 16),
      element("span", {}, amounts[at]),
    ]);
    const [energy, score] = [element("span", { className: "bar", title: "Energy" }), new Text()];
    const [job, plight] = [new Text(), new Text()];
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
      { className: "row", tabIndex: -1, onclick: () => follow(seat) },
      portrait(art, seat),
      element(
        "span",
        { className: "name", title: name },
        element("small", { className: "failed" }, plight),
        name,
        element("small", { className: "muted" }, job),
      ),
      energy,
      element("b", { title: "Prosperity" }, score),
      element("span", { className: "goods" }, ...goods),
      joys.length ? comforts : "",
    );
    return { button, amounts, energy, score, job, plight, joys, profession: -1 };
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
      row.button.firstChild.replaceWith(portrait(art, agent.number, profession));
    }
    const goodsHidden = stranger && distance(witness, agent) > replay.scales.trade_range;
    replay.names.resources.forEach((name, at) => {
      rewrite(row.amounts[at], goodsHidden ? "?" : agent[name]);
      if (replay.town) row.amounts[at].parentNode.classList.toggle("none", !goodsHidden && !agent[name]);
    });
    rewrite(row.job, replay.town && profession ? ` ${profession} ${agent.level}` : "");
    const thirst = !stranger && replay.isThirsty(agent.number) ? "thirsty " : "";
    rewrite(row.plight, agent.alive ? thirst : "dead ");
    for (const [good, bar] of row.joys)
      fill(bar, stranger ? 0 : agent[art.enjoymentColumns[good]] / replay.thousandths);
    const score = agent[replay.scoreColumn] / replay.thousandths / replay.sharePlayed();
    rewrite(row.score, stranger ? "?" : Math.round(score));
    fill(row.energy, stranger ? 0 : agent.energy / replay.scales.max_energy);
  }
}

function portrait(art, seat, profession) {
  return Object.assign(art.icon(art.settler(seat, profession), 34), { alt: `Agent ${seat}` });
}
