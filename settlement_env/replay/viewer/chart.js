// Prosperity and its pillars over time. What is still to come is faint.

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
  const colours = [style.color, ...replay.names.pillars.map((name) => art.pillarColours[name] ?? style.color)];
  colours.forEach((colour, series) => {
    const most = series ? 1 : replay.scales.max_prosperity;
    Object.assign(pen, { strokeStyle: colour, lineWidth: series ? 1.5 : 2.5, lineJoin: "round" });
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
}
