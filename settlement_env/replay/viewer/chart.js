// The score, its pillars, the great works and the deaths over time. What is still to come is faint.

const MOST_TICKS = 5;

// The score's scale is on the left, and the pillars' on the right.
function labelChart(replay) {
  const scale = (most) => [most, most / 2, 0].map((level) => element("span", {}, level));
  byId("score-axis").append(...scale(replay.scales.max_prosperity));
  byId("pillar-axis").append(...scale(1));
  const power = 10 ** Math.floor(Math.log10(Math.max(replay.last / MOST_TICKS, 1)));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each * MOST_TICKS >= replay.last);
  for (let turn = 0; turn <= replay.last; turn += step) {
    const tick = element("span", {}, turn);
    tick.style.left = `${(100 * turn) / Math.max(replay.last, 1)}%`;
    byId("turn-axis").append(tick);
  }
}

function drawChart(canvas, replay, art, { scores, seat: followed }) {
  const pen = penFor(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const style = getComputedStyle(canvas);
  const xOf = (turn) => 1 + (turn / Math.max(replay.last, 1)) * (width - 2);
  const yOf = (level) => height - 3 - level * (height - 6);

  pen.fillStyle = style.getPropertyValue("--rule");
  for (const level of [0, 0.5, 1]) pen.fillRect(0, yOf(level), width, 1);
  pen.fillStyle = style.getPropertyValue("--muted");
  pen.fillRect(xOf(replay.at) - 0.5, 0, 1, height);

  const stride = Math.ceil(scores.length / width);
  const colours = [
    style.color,
    style.color,
    ...replay.names.pillars.map((name) => art.pillarColours[name] ?? style.color),
  ];
  colours.forEach((colour, series) => {
    if (series === 1 && !replay.scoredOverTime) return; // the score is the prosperity
    const most = series < 2 ? replay.scales.max_prosperity : 1;
    Object.assign(pen, { strokeStyle: colour, lineWidth: [2.5, 1][series] ?? 1.5, lineJoin: "round" });
    for (const [from, to, opacity] of [
      [0, replay.at, 1],
      [replay.at, replay.last, 0.25],
    ]) {
      pen.globalAlpha = opacity;
      pen.beginPath();
      for (let turn = from; turn < to; turn += stride) pen.lineTo(xOf(turn), yOf(scores[turn][series] / most));
      pen.lineTo(xOf(to), yOf(scores[to][series] / most));
      pen.stroke();
    }
  });
  const stamp = art.stamper(pen);
  for (const { turn, event, seat, what } of replay.milestones) {
    if (event === "died" && ![null, seat].includes(followed)) continue;
    pen.globalAlpha = turn <= replay.at ? 1 : 0.25;
    if (event === "died") stamp(art.grave(seat), clamp(xOf(turn), 8, width - 8), height - 11, 16);
    else stamp(art.thingSprites[what], clamp(xOf(turn), 13, width - 13), 17, 26);
  }
}

// One price over time, as far as the turn shown.
function drawPrices(canvas, prices, at) {
  const pen = penFor(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const most = prices.reduce((a, b) => Math.max(a, b));
  const stride = Math.ceil(prices.length / Math.max(width, 1));
  const add = (turn) =>
    pen.lineTo((turn / Math.max(prices.length - 1, 1)) * width, height - 1 - (prices[turn] / most) * (height - 2));
  pen.beginPath();
  for (let turn = 0; turn < at; turn += stride) add(turn);
  add(at);
  pen.strokeStyle = getComputedStyle(canvas).color;
  pen.stroke();
}
