// The age, the great works and the market, where the table has them.

class TownPanel {
  #works = [];
  #shelves = [];

  constructor(replay, art) {
    Object.assign(this, { replay, art });
    if (!replay.town) return;
    document.body.classList.add("town");
    const history = replay.shelvesAtEveryTurn();
    this.#works = Object.entries(replay.town.works).map(([kind, needs]) => this.#newWork(kind, needs));
    this.#shelves = replay.town.priced.map((good, at) =>
      this.#newShelf(
        good,
        history.map((shelves) => shelves[at].price),
      ),
    );
    byId("works").append(...this.#works.map((work) => work.card));
    byId("shelves").append(...this.#shelves.map((shelf) => shelf.card));
  }

  // A `witness` knows the age, the works in its sight, and the prices while it is near a market.
  show({ witness }) {
    const { replay } = this;
    if (!replay.town) return;
    byId("ages").hidden = !this.#works.length;
    byId("market").hidden = !this.#shelves.length || Boolean(witness && !replay.seesPrices(witness));
    byId("age").textContent = `Age ${replay.now.age ?? 1}`;
    byId("till").textContent = `${replay.now.till ?? 0} ${replay.town.money} in the till`;
    for (const work of this.#works) this.#showWork(work, witness);
    replay.shelves().forEach(({ stock, price }, at) => {
      const shelf = this.#shelves[at];
      rewrite(shelf.stock, `${stock} at`);
      rewrite(shelf.price, price.toFixed(price < 10 ? 1 : 0));
      shelf.card.classList.toggle("empty", !stock);
      drawPrices(shelf.chart, shelf.prices, witness ? 0 : replay.at);
    });
  }

  #newWork(kind, needs) {
    const { art } = this;
    const [state, bar] = [new Text(), element("span", { className: "bar" })];
    const amounts = Object.entries(needs).map(([good, needed]) => ({ good, needed, text: new Text() }));
    const goods = amounts.map(({ good, text }) => element("span", {}, art.goodIcon(good, 16), " ", text));
    const card = element(
      "div",
      { className: "work" },
      art.icon(art.thingSprites[kind], 46),
      element("b", {}, kind),
      element("span", { className: "muted" }, state),
      bar,
      element("span", { className: "needs" }, ...goods),
    );
    return { kind, card, state, bar, amounts };
  }

  #showWork({ kind, card, state, bar, amounts }, witness) {
    const { replay } = this;
    const site = replay.buildings.find((building) => replay.workOf(building) === kind);
    card.hidden = Boolean(witness && !(site && sees(witness, site)));
    let [delivered, total] = [0, 0];
    for (const { good, needed, text } of amounts) {
      rewrite(text, `${site?.[good] ?? 0}/${needed}`);
      [delivered, total] = [delivered + (site?.[good] ?? 0), total + needed];
    }
    const stage = site ? (replay.conditionOf(site) < 1 ? "site" : "stands") : "not begun";
    const rising = delivered < total ? `${Math.floor((100 * delivered) / total)}%` : "awaits its crew";
    rewrite(state, stage === "site" ? rising : stage);
    card.dataset.stage = stage;
    fill(bar, delivered / total);
  }

  #newShelf(good, prices) {
    const [stock, price, chart] = [new Text(), new Text(), element("canvas", { title: `The price of ${good} so far` })];
    const card = element(
      "div",
      { className: "shelf" },
      this.art.goodIcon(good, 22),
      element("span", { className: "name" }, good),
      element("span", { title: "Stock and price" }, stock, " ", element("b", {}, price)),
      chart,
    );
    return { card, stock, price, chart, prices };
  }
}
