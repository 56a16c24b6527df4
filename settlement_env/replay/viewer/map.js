// The map and the minimap. Land is drawn once into chunks, which are kept until a deposit on them changes size.

const CHUNK_PIXELS = 384;
const CHUNK_CELL_SIZES = [12, 24, 48, 96]; // from farther away than the first, a cell is one flat colour
const MOST_CHUNKS = 300;
const MOST_ZOOM = 96;
const MINIMAP_SIDE = 150;

class MapView {
  #chunks = new Map();
  #flat = null;
  #flatTurn = null;

  constructor(canvas, minimap, replay, art) {
    Object.assign(this, { canvas, minimap, replay, art });
    this.camera = { x: replay.width / 2, y: replay.height / 2, zoom: 24 }; // its middle in cells, and pixels a cell
    this.minimapScale = MINIMAP_SIDE / Math.max(replay.width, replay.height);
    minimap.style.width = `${Math.max(replay.width * this.minimapScale, 8)}px`;
    minimap.style.height = `${Math.max(replay.height * this.minimapScale, 8)}px`;
  }

  cellAt(left, top) {
    const { x, y, zoom } = this.camera;
    return { x: x + (left - this.canvas.clientWidth / 2) / zoom, y: y + (top - this.canvas.clientHeight / 2) / zoom };
  }

  moveTo(x, y) {
    Object.assign(this.camera, { x: clamp(x, 0, this.replay.width), y: clamp(y, 0, this.replay.height) });
  }

  // Keeps the cell under the given point where it is.
  zoomBy(factor, left = this.canvas.clientWidth / 2, top = this.canvas.clientHeight / 2) {
    const { canvas, replay, camera } = this;
    const least = 0.8 * Math.min(canvas.clientWidth / replay.width, canvas.clientHeight / replay.height, 24);
    const before = this.cellAt(left, top);
    camera.zoom = clamp(camera.zoom * factor, least, MOST_ZOOM);
    const after = this.cellAt(left, top);
    this.moveTo(camera.x + before.x - after.x, camera.y + before.y - after.y);
  }

  fit(places, margin) {
    const [xs, ys] = ["x", "y"].map((axis) => places.map((place) => place[axis]));
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs) + 1, Math.min(...ys), Math.max(...ys) + 1];
    const across = this.canvas.clientWidth / (right - left + 2 * margin);
    this.camera.zoom = Math.min(across, this.canvas.clientHeight / (bottom - top + 2 * margin), MOST_ZOOM / 2);
    this.moveTo((left + right) / 2, (top + bottom) / 2);
  }

  // `figures` are the living agents to draw, `chosen` the one followed, and `witness` the one whose sight is all.
  draw(figures, chosen, witness) {
    const { canvas, replay, art } = this;
    const pen = penFor(canvas);
    const { x, y, zoom } = this.camera;
    pen.fillStyle = art.fog;
    pen.fillRect(0, 0, canvas.clientWidth, canvas.clientHeight);
    this.minimap.hidden = Boolean(witness);
    if (witness && !witness.alive) return;
    if (!witness) this.#drawMinimap(figures);

    // From here on the pen draws in cells.
    pen.translate(canvas.clientWidth / 2 - x * zoom, canvas.clientHeight / 2 - y * zoom);
    pen.scale(zoom, zoom);
    const [first, last] = [this.cellAt(0, 0), this.cellAt(canvas.clientWidth, canvas.clientHeight)];
    const onScreen = (at) => at.x > first.x - 2 && at.x < last.x + 1 && at.y > first.y - 2 && at.y < last.y + 2;
    pen.save();
    pen.clip(outline(0, 0, replay.width, replay.height));
    if (witness) pen.clip(outline(...sightOf(witness)));
    if (zoom < CHUNK_CELL_SIZES[0] / 2) this.#drawFlat(pen);
    else this.#drawChunks(pen, first, last);
    for (const building of replay.buildings.filter(onScreen)) this.#drawBuilding(pen, building);
    if (replay.now.night) this.#drawNight(pen, witness ? [witness] : figures);
    pen.restore();
    if (chosen && !witness) this.#drawBonds(pen, chosen, figures);
    this.#drawFigures(pen, figures, figures.filter(onScreen), witness);
  }

  #drawFlat(pen) {
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.#flatMap(this.replay.at), 0, 0);
    pen.imageSmoothingEnabled = true;
  }

  // A pixel a cell, with the deposits of the given turn; without one, of whichever turn was last drawn.
  #flatMap(turn = this.#flatTurn) {
    const { replay, art } = this;
    if (this.#flat && turn === this.#flatTurn) return this.#flat.canvas;
    const pixel = (colour) => new Uint32Array(Uint8Array.from([...rgbOf(colour ?? art.fog), 255]).buffer)[0];
    const terrains = replay.names.terrains.map((name) => pixel(art.terrainColours[name]));
    const resources = replay.names.resources.map((name) => pixel(art.thingColours[name]));
    const image = new ImageData(replay.width, replay.height);
    const [pixels, { deposits }, { terrain, depositStep }] = [new Uint32Array(image.data.buffer), replay.tables, replay];
    for (let at = 0; at < pixels.length; at++) {
      pixels[at] = deposits[at] ? resources[(deposits[at] % depositStep) - 1] : terrains[terrain[at]];
    }
    this.#flat ??= newPen(replay.width, replay.height);
    this.#flat.putImageData(image, 0, 0);
    this.#flatTurn = turn;
    return this.#flat.canvas;
  }

  #drawChunks(pen, first, last) {
    const wanted = this.camera.zoom * devicePixelRatio;
    const pixels = CHUNK_CELL_SIZES.find((size) => size * 1.2 >= wanted) ?? CHUNK_CELL_SIZES.at(-1);
    const cells = CHUNK_PIXELS / pixels;
    const start = (at) => Math.max(Math.floor(at / cells), 0) * cells;
    const overlap = 1 / wanted; // or the backdrop would show between chunks
    for (let y = start(first.y); y < Math.min(last.y, this.replay.height); y += cells) {
      for (let x = start(first.x); x < Math.min(last.x, this.replay.width); x += cells) {
        pen.drawImage(this.#chunk(x, y, cells, pixels), x, y, cells + overlap, cells + overlap);
      }
    }
  }

  #chunk(left, top, cells, pixels) {
    const key = `${left} ${top} ${cells}`;
    const chunk = this.#chunks.get(key) ?? { pen: newPen(CHUNK_PIXELS, CHUNK_PIXELS) };
    this.#chunks.delete(key); // and put back last, so that the first is the one longest unused
    this.#chunks.set(key, chunk);
    if (this.#chunks.size > MOST_CHUNKS) this.#chunks.delete(this.#chunks.keys().next().value);
    if (chunk.turn !== this.replay.at) {
      const things = this.#thingsOn(left, top, cells);
      const look = things.join();
      if (look !== chunk.look) this.#paintChunk(chunk.pen, left, top, cells, pixels, things);
      Object.assign(chunk, { turn: this.replay.at, look });
    }
    return chunk.pen.canvas;
  }

  // Each deposit in a chunk as its column, row, resource and size.
  #thingsOn(left, top, cells) {
    const { replay, art } = this;
    const things = [];
    for (let y = top; y < Math.min(top + cells, replay.height); y++) {
      for (let x = left; x < Math.min(left + cells, replay.width); x++) {
        const deposit = replay.depositAt(x, y);
        if (!deposit) continue;
        const step = Math.floor((deposit.amount * art.depositSizes.length) / replay.scales.deposit_max);
        things.push([x - left, y - top, deposit.resource, art.depositSizes[step] ?? 1]);
      }
    }
    return things;
  }

  #paintChunk(pen, left, top, cells, pixels, things) {
    const { replay, art } = this;
    pen.setTransform(pixels, 0, 0, pixels, 0, 0);
    const eachCell = (side, visit) => {
      for (let row = 0; row < side; row++) {
        for (let column = 0; column < side; column++) visit(column, row, left + column, top + row);
      }
    };
    eachCell(cells + 1, (column, row, x, y) => {
      const corners = [[x - 1, y - 1], [x, y - 1], [x - 1, y], [x, y]];
      const code = corners.reduce((sum, corner) => sum * art.terrainCount + replay.terrainAt(...corner), 0);
      art.stamp(pen, art.tiles.get(String(code)), column, row, 1);
    });
    eachCell(cells, (column, row, x, y) => {
      const variant = art.scatter[y % art.scatter.length][x % art.scatter.length];
      const mark = `${replay.names.terrains[replay.terrainAt(x, y)]} ${variant}`;
      if (!replay.depositAt(x, y)) art.stamp(pen, mark, column + 0.5, row + 0.5, 1);
    });
    for (const [column, row, resource, size] of things) art.stamp(pen, resource, column + 0.5, row + 0.5, size);
  }

  #drawBuilding(pen, { kind, x, y, owner, durability }) {
    const { replay, art } = this;
    const layers = [replay.names.buildings[kind]];
    if (durability / replay.scales.max_durability < art.worn) layers.push("cracks");
    if (owner >= 0 && this.camera.zoom >= CHUNK_CELL_SIZES[0]) layers.push(`owner ${art.seatColour(owner)}`);
    for (const layer of layers) art.stamp(pen, layer, x + 0.5, y + 0.5, 1);
  }

  // Dark, but for the square that each agent can see: a mask of a pixel a cell over the agents, enlarged.
  #drawNight(pen, figures) {
    const { replay, art } = this;
    this.shade ??= newPen(replay.width, replay.height);
    const { shade } = this;
    shade.clearRect(0, 0, replay.width, replay.height);
    shade.fillStyle = art.nightTint;
    shade.fillRect(0, 0, replay.width, replay.height);
    shade.fillStyle = art.lampTint;
    for (const figure of figures) {
      const square = sightOf({ ...figure, x: Math.round(figure.x), y: Math.round(figure.y) });
      shade.clearRect(...square);
      shade.fillRect(...square);
    }
    pen.drawImage(shade.canvas, 0, 0);
  }

  #drawBonds(pen, chosen, figures) {
    const pixel = 1 / this.camera.zoom;
    const allies = new Set(this.replay.alliesOf(chosen.number));
    Object.assign(pen, { strokeStyle: "white", lineWidth: 2 * pixel });
    if (chosen.alive) pen.strokeRect(...sightOf(chosen));
    pen.strokeStyle = `${this.art.pillarColours.harmony}b0`;
    for (const ally of figures.filter((figure) => allies.has(figure.number))) drawLine(pen, chosen, ally);
  }

  #drawFigures(pen, figures, shown, witness) {
    const { replay, art } = this;
    const { zoom } = this.camera;
    // From far off they shrink after all, or a crowd would hide the map.
    const size = Math.max(art.figureSize, Math.min(art.smallestFigure / zoom, 5));
    const rise = Math.min((size - 1) / 2, 0.25);
    const bySeat = new Map(figures.map((figure) => [figure.number, figure]));
    const knows = (act) => !witness || [act.seat, act.partner].includes(witness.number);
    const deeds = shown
      .map((figure) => [figure, replay.acts.get(figure.number)])
      .filter(([, act]) => act?.outcome === "done" && knows(act));
    Object.assign(pen, { lineWidth: size / 7, lineCap: "round" });
    pen.setLineDash([0, size / 4]);
    for (const [figure, act] of deeds.filter(([, act]) => bySeat.has(act.partner))) {
      pen.strokeStyle = art.seatColour(figure.number);
      drawLine(pen, figure, bySeat.get(act.partner));
    }
    for (const { number, profession, x, y } of shown.sort((a, b) => a.y - b.y)) {
      art.stamp(pen, art.settler(number, replay.names.professions[profession]), x + 0.5, y + 0.5 - rise, size);
    }
    for (const [{ x, y }, act] of deeds) {
      art.stamp(pen, art.signs[act.verb], x + 0.5 + size * 0.45, y + 0.5 - rise - size * 0.42, size / 2);
    }
  }

  #drawMinimap(figures) {
    const { replay, art, canvas, minimapScale: scale } = this;
    const pen = penFor(this.minimap);
    pen.drawImage(this.#flatMap(), 0, 0, replay.width * scale, replay.height * scale);
    const dot = figures.length > 32 ? 2 : 5;
    for (const { number, x, y } of figures) {
      pen.fillStyle = art.seatColour(number);
      pen.fillRect((x + 0.5) * scale - dot / 2, (y + 0.5) * scale - dot / 2, dot, dot);
    }
    const corner = this.cellAt(0, 0);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => side / this.camera.zoom);
    pen.strokeRect(corner.x * scale, corner.y * scale, width * scale, height * scale);
  }
}

function sightOf({ x, y, sight }) {
  return [x - sight, y - sight, 2 * sight + 1, 2 * sight + 1];
}

function outline(...rectangle) {
  const path = new Path2D();
  path.rect(...rectangle);
  return path;
}

function drawLine(pen, from, to) {
  pen.beginPath();
  pen.moveTo(from.x + 0.5, from.y + 0.5);
  pen.lineTo(to.x + 0.5, to.y + 0.5);
  pen.stroke();
}

function rgbOf(colour) {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}
