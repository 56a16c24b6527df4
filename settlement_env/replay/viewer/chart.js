// The score, its pillars and the great works over time. What is still to come is faint.

function drawChart(canvas, replay, art, scores) {
  const pen = penFor(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const style = getComputedStyle(canvas);
  const xOf = (turn) => 1 + (turn / Math.max(replay.last, 1)) * (width - 2);
  const yOf = (level) => height - 3 - level * (height - 6);

  pen.font = `10px ${style.fontFamily}`;
  for (const level of [0, 0.5, 1]) {
    pen.fillStyle = style.getPropertyValue("--rule");
    pen.fillRect(0, yOf(level), width, 1);
    pen.fillStyle = style.getPropertyValue("--muted");
    if (level) pen.fillText(level.toFixed(1), 2, yOf(level) + 12);
  }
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
  for (const { turn, what } of replay.events.filter(({ event }) => event === "finished")) {
    pen.globalAlpha = turn <= replay.at ? 1 : 0.25;
    stamp(art.thingSprites[what], clamp(xOf(turn), 13, width - 13), 17, 26);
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
