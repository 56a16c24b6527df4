// The painter's sprites and tiles, cut from the sheets that came with the page.

class Art {
  static async load(given) {
    const art = Object.assign(new Art(), given);
    [art.sprites, art.tiles] = await Promise.all([given.sprites, given.tiles].map(cutUp));
    return art;
  }

  #settlers = new Map();

  seatColour(seat) {
    return this.seatColours[seat % this.seatColours.length];
  }

  // Draws a sprite, by name or as a canvas, centred on a point.
  stamp(pen, sprite, x, y, size) {
    const picture = this.sprites.get(sprite) ?? sprite;
    if (picture instanceof HTMLCanvasElement) pen.drawImage(picture, x - size / 2, y - size / 2, size, size);
  }

  settler(seat, profession) {
    const key = `${seat} ${profession}`;
    if (!this.#settlers.has(key)) {
      const body = this.sprites.get(`settler ${this.seatColour(seat)}`);
      const side = body.width;
      const pen = newPen(side, side);
      for (const layer of [body, profession]) this.stamp(pen, layer, side / 2, side / 2, side);
      const size = side * this.numberSizes[String(seat).length - 1];
      Object.assign(pen, { font: `bold ${size}px Arial, sans-serif`, fillStyle: "white", textAlign: "center" });
      pen.fillText(seat, side / 2, side * this.numberHeight + size * 0.36);
      this.#settlers.set(key, pen.canvas);
    }
    return this.#settlers.get(key);
  }

  // A sprite as an element of the page.
  icon(sprite, size) {
    const pen = newPen(2 * size, 2 * size);
    this.stamp(pen, sprite, size, size, 2 * size);
    pen.canvas.className = "icon";
    pen.canvas.style.width = pen.canvas.style.height = `${size}px`;
    return pen.canvas;
  }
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
