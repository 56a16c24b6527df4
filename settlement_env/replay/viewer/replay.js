// The replay's data: tables that can be wound to any turn, and lists made once from all the turns.

async function unpack(base64) {
  const packed = new Blob([bytesOf(base64)]).stream();
  return new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
}

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

const distance = (a, b) => Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y));

class Replay {
  constructor([header, ...turns], art) {
    const { depositStep, thousandths, scoreColumn } = art;
    Object.assign(this, header, { turns, depositStep, thousandths, scoreColumn });
    const seats = header.players.length;
    this.terrain = bytesOf(header.terrain);
    this.tables = {
      agents: new Int32Array(seats * header.names.agent_columns.length),
      buildings: new Int32Array(header.building_limit * header.names.building_columns.length),
      regard: new Int32Array(seats * seats),
      deposits: new Int32Array(header.width * header.height),
      market: new Int32Array(2 * (header.town?.priced.length ?? 0)),
    };
    this.last = turns.length - 1;
    this.at = -1;
    this.seek(0);
    this.events = this.#atEveryTurn(() => eventsOf(turns[this.at], art, (at) => this.#workAt(at))).flat();
  }

  seek(turn) {
    this.#wind(turn);
    this.now = this.turns[turn];
    this.agents = this.#rows("agents", this.names.agent_columns);
    this.buildings = this.#rows("buildings", this.names.building_columns, true);
    this.acts = new Map(this.now.acts.map((act) => [act.seat, act]));
  }

  #wind(turn) {
    while (this.at < turn) this.#swap(++this.at);
    while (this.at > turn) this.#swap(this.at--);
  }

  // Trades a turn's values with those in the tables, so that doing it again undoes it.
  #swap(turn) {
    for (const [name, [gaps, values]] of Object.entries(this.turns[turn].changes)) {
      const table = this.tables[name];
      for (let change = 0, place = 0; change < gaps.length; change++) {
        place += gaps[change];
        [table[place], values[change]] = [values[change], table[place]];
      }
    }
  }

  #rows(name, columns, untilEmpty = false) {
    const table = this.tables[name];
    const rows = [];
    for (let start = 0; start < table.length; start += columns.length) {
      if (untilEmpty && !table.subarray(start, start + columns.length).some(Boolean)) break;
      const row = { number: rows.length };
      columns.forEach((column, offset) => (row[column] = table[start + offset]));
      rows.push(row);
    }
    return rows;
  }

  // Past the sides of the map, the terrain at its edge.
  terrainAt(x, y) {
    return this.terrain[clamp(y, 0, this.height - 1) * this.width + clamp(x, 0, this.width - 1)];
  }

  depositAt(x, y) {
    const cell = this.tables.deposits[y * this.width + x];
    if (!cell) return null;
    return {
      resource: this.names.resources[(cell % this.depositStep) - 1],
      amount: Math.floor(cell / this.depositStep),
    };
  }

  // A building's kind, if it is a great work.
  workOf({ kind }) {
    const name = this.names.buildings[kind];
    return Object.hasOwn(this.town?.works ?? {}, name) ? name : null;
  }

  // From 0 to 1. A great work is a site until it is 1.
  conditionOf({ durability }) {
    return durability / this.scales.max_durability;
  }

  #workAt(position) {
    const buildings = this.town ? this.#rows("buildings", this.names.building_columns, true) : [];
    const found = buildings.find(({ x, y }) => x === position?.[0] && y === position?.[1]);
    return found && this.workOf(found);
  }

  regard(seat, other) {
    return this.tables.regard[seat * this.players.length + other];
  }

  alliesOf(seat) {
    const allies = new Set();
    for (const event of this.events) {
      if (event.turn > this.at) break;
      if (event.group !== "Alliances" || (event.seat !== seat && event.other !== seat)) continue;
      allies[event.event === "allied" ? "add" : "delete"](event.seat === seat ? event.other : event.seat);
    }
    return [...allies].filter((ally) => this.agents[ally].alive && this.agents[seat].alive);
  }

  // For each turn, the score so far, the prosperity and the pillars of one seat or, given null, of the settlement.
  scores(seat) {
    if (seat === null)
      return this.turns.map((turn) => [turn.mean_prosperity ?? turn.prosperity, turn.prosperity, ...turn.pillars]);
    const names = [this.scoreColumn, "prosperity", ...this.names.pillars];
    return this.#atEveryTurn(() => names.map((name) => this.#agentValue(seat, name) / this.thousandths));
  }

  get scoredOverTime() {
    return "mean_prosperity" in this.now;
  }

  // Of each priced good.
  shelves() {
    const { market } = this.tables;
    return this.town.priced.map((_, at) => ({ stock: market[2 * at], price: market[2 * at + 1] / this.thousandths }));
  }

  shelvesAtEveryTurn() {
    return this.#atEveryTurn(() => this.shelves());
  }

  // Two corners of the rectangle that the agents stay within.
  extent() {
    const [low, high] = [
      { x: Infinity, y: Infinity },
      { x: 0, y: 0 },
    ];
    this.#atEveryTurn(() => {
      for (const seat of this.players.keys()) {
        for (const axis of ["x", "y"]) {
          low[axis] = Math.min(low[axis], this.#agentValue(seat, axis));
          high[axis] = Math.max(high[axis], this.#agentValue(seat, axis));
        }
      }
    });
    return [low, high];
  }

  #agentValue(seat, column) {
    const columns = this.names.agent_columns;
    return this.tables.agents[seat * columns.length + columns.indexOf(column)];
  }

  // Winds the tables from start to end, reading them at each turn, and then back to where they were.
  #atEveryTurn(read) {
    const shown = this.at;
    this.#wind(0);
    const readings = this.turns.map((_, turn) => {
      this.#wind(turn);
      return read();
    });
    this.#wind(shown);
    return readings;
  }
}

const GROUPS = {
  trade: "Trades",
  market: "Trades",
  communicate: "Messages",
  called: "Messages",
  allied: "Alliances",
  estranged: "Alliances",
  build: "Buildings",
  collapsed: "Buildings",
  delivered: "Buildings",
  finished: "Buildings",
  specialize: "Other",
  collaborate: "Other",
};

// What the feed lists: the acts that touch others or the map, and every incident. A call is one event however many
// hear it, and so is all that an agent enjoys at one dawn.
function eventsOf({ turn, acts, incidents, signs }, { call }, workAt) {
  const own = (event, seat) => incidents.filter((each) => each.event === event && each.seat === seat);
  const deeds = acts
    .filter((act) => act.outcome === "done")
    .map((act) => {
      const deed = { ...act, event: act.verb, other: act.partner };
      if (signs[act.seat] === call) {
        const heard = own("called", act.seat);
        return { ...deed, event: "called", what: heard[0]?.what, hearers: heard.map((each) => each.other) };
      }
      const work = act.verb === "store" && workAt(act.position);
      return work ? { ...deed, event: "delivered", what: work } : deed;
    });
  const happenings = incidents.flatMap((incident) => {
    if (incident.event !== "enjoyed") return incident.event === "called" ? [] : [incident];
    const comforts = own("enjoyed", incident.seat);
    return incident === comforts[0] ? [{ ...incident, comforts }] : [];
  });
  const events = [...deeds.filter((deed) => deed.event in GROUPS), ...happenings];
  return events.map((event) => ({ ...event, turn, group: GROUPS[event.event] ?? "Other" }));
}

function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}
