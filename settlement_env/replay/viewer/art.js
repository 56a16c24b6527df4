// The painter's sprites and tiles, cut from the sheets that came with the page.

const MOST_SIZES = 16; // kept of each sprite
const LARGEST_KEPT = 512; // in pixels; a larger sprite is scaled each time, to spare memory

class Art {
  static async load(given) {
    const art = Object.assign(new Art(), given, { side: given.sprites.side });
    [art.sprites, art.tiles] = await Promise.all([given.sprites, given.tiles].map(cutUp));
    if (given.large) for (const [name, picture] of await cutUp(given.large)) art.sprites.set(name, picture);
    return art;
  }

  #settlers = new Map();
  #graves = new Map();
  #sizes = new Map();
  #addresses = new Map();

  seatColour(seat) {
    return this.seatColours[seat % this.seatColours.length];
  }

  // A function that draws a sprite, by name or as a canvas, centred on a point. Each sprite is scaled once and then
  // copied pixel for pixel, which is several times faster than scaling it each time.
  stamper(pen) {
    const scale = pen.getTransform().a;
    return (sprite, x, y, size) => {
      const picture = this.sprites.get(sprite) ?? sprite;
      if (!(picture instanceof HTMLCanvasElement)) return;
      const side = Math.max(Math.round(size * scale), 1);
      const large = side > LARGEST_KEPT;
      pen.imageSmoothingEnabled = large;
      pen.drawImage(
        large ? picture : this.#sized(picture, side),
        x - size / 2,
        y - size / 2,
        side / scale,
        side / scale,
      );
    };
  }

  #sized(picture, side) {
    const sizes = remembered(this.#sizes, picture, () => new Map());
    if (sizes.size > MOST_SIZES) sizes.clear();
    return remembered(sizes, side, () => {
      const pen = newPen(side, side);
      pen.drawImage(picture, 0, 0, side, side);
      return pen.canvas;
    });
  }

  settler(seat, profession) {
    return remembered(this.#settlers, `${seat} ${profession}`, () => {
      const { side } = this;
      const pen = newPen(side, side);
      for (const layer of [`settler ${this.seatColour(seat)}`, profession])
        this.stamper(pen)(layer, side / 2, side / 2, side);
      return this.#numbered(pen, seat);
    });
  }

  // A headstone in the seat's colour.
  grave(seat) {
    return remembered(this.#graves, seat, () => {
      const pen = newPen(this.side, this.side);
      const stone = new Path2D("M3 15V7a5 5 0 0 1 10 0v8z");
      pen.save();
      pen.scale(this.side / 16, this.side / 16);
      Object.assign(pen, { fillStyle: "#55535c", strokeStyle: this.seatColour(seat), lineJoin: "round" });
      pen.fill(stone);
      pen.stroke(stone);
      Object.assign(pen, { strokeStyle: "white", lineWidth: 0.8 });
      pen.stroke(new Path2D("M8 3.5v4.2M6.4 5h3.2"));
      pen.restore();
      return this.#numbered(pen, seat);
    });
  }

  #numbered(pen, seat) {
    const { side } = this;
    const size = side * this.numberSizes[String(seat).length - 1];
    Object.assign(pen, { font: `bold ${size}px Arial, sans-serif`, fillStyle: "white", textAlign: "center" });
    pen.fillText(seat, side / 2, side * this.numberHeight + size * 0.36);
    return pen.canvas;
  }

  // A great work's sprite, by its progress from 0 to 1.
  workSprite(kind, progress) {
    const { steps } = this.works[kind];
    return steps[Math.floor(clamp(progress, 0, 1) * (steps.length - 1))];
  }

  goodIcon(good, size) {
    return Object.assign(this.icon(this.thingSprites[good], size), { title: good });
  }

  badge(seat, player) {
    const badge = element("b", { className: "seat", title: player }, seat);
    badge.style.background = this.seatColour(seat);
    return badge;
  }

  // A sprite as an element of the page.
  icon(sprite, size) {
    const src = remembered(this.#addresses, sprite, () => (this.sprites.get(sprite) ?? sprite).toDataURL?.() ?? "");
    return Object.assign(new Image(size, size), { src, alt: "", className: "icon" });
  }
}

function remembered(memory, key, make) {
  if (!memory.has(key)) memory.set(key, make());
  return memory.get(key);
}

// Each picture gets a canvas of its own, so that scaling it never picks up its neighbour's pixels.
async function cutUp({ image, side, places }) {
  const sheet = Object.assign(new Image(), { src: image });
  await sheet.decode();
  const pictures = new Map();
  for (const [name, [x, y]] of Object.entries(places)) {
    const pen = newPen(side, side);
    pen.drawImage(sheet, -x, -y);
    pictures.set(name, pen.canvas);
  }
  return pictures;
}

function newPen(width, height) {
  const pen = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
  pen.imageSmoothingQuality = "medium";
  return pen;
}

// A cleared pen for a canvas on the page, which draws in CSS pixels at the screen's full resolution.
function penFor(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}
