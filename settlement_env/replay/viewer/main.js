// The viewer's state, and the controls that change it.

const FIT_MARGIN = 3; // cells
const FOLLOW_MARGIN = 10;
const STRIDE_MS = 160; // how long an agent takes to slide into its next cell

const unpacked = await unpack(byId("packed").textContent);
const art = await Art.load(unpacked.art);
const replay = new Replay(unpacked.lines, art);
const map = new MapView(byId("map"), byId("minimap"), replay, art);
const panels = new Panels(replay, art, {
  follow: (seat) => follow(seat === view.seat ? null : seat),
  goTo: pauseAt,
  refresh: () => redraw({ withPanels: true }),
});
const town = new TownPanel(replay, art);

const view = {
  seat: null, // the agent followed
  tracking: false, // whether the camera keeps to it; dragging the map lets go
  ownEyes: false,
  group: "All",
  scores: replay.scores(null),
  playing: false,
  steppedAt: 0,
  before: null, // the agents a turn ago, while they are still sliding
  get witness() {
    return this.ownEyes && this.seat !== null ? replay.agents[this.seat] : null;
  },
};
let panelsStale = true;
let frameAsked = false;

function redraw({ withPanels = false } = {}) {
  panelsStale ||= withPanels;
  if (!frameAsked) requestAnimationFrame(drawFrame);
  frameAsked = true;
}

function drawFrame() {
  const now = performance.now();
  const interval = 1000 / byId("speed").value;
  const due = Math.floor((now - view.steppedAt) / interval);
  if (view.playing && due) goTo(replay.at + Math.min(due, 4));
  frameAsked = false;

  const { witness } = view;
  const slid = (now - view.steppedAt) / Math.min(STRIDE_MS, interval);
  if (slid >= 1 || witness) view.before = null;
  const placed = replay.agents.map((agent) => between(view.before?.[agent.number] ?? agent, agent, Math.max(slid, 0)));
  const chosen = placed[view.seat];
  if (chosen && view.tracking) map.moveTo(chosen.x + 0.5, chosen.y + 0.5);
  map.draw(
    placed.filter((agent) => agent.alive && (!witness || sees(witness, agent))),
    chosen,
    witness,
  );
  if (panelsStale) {
    panels.show(view);
    town.show(view);
    byId("scrub").value = replay.at;
    byId("play").textContent = view.playing ? "Pause" : "Play";
    for (const button of byId("filters").children) button.ariaPressed = button.textContent === view.group;
  }
  panelsStale = false;
  if (view.playing || view.before) redraw();
}

function between(from, to, share) {
  return { ...to, x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

function goTo(wanted) {
  const turn = clamp(wanted, 0, replay.last);
  view.before = Math.abs(turn - replay.at) === 1 ? replay.agents : null;
  view.steppedAt = performance.now();
  view.playing &&= turn < replay.last;
  replay.seek(turn);
  byId("tip").hidden = true;
  redraw({ withPanels: true });
}

function pauseAt(turn) {
  view.playing = false;
  goTo(turn);
}

function playOrPause() {
  view.playing = !view.playing;
  goTo(view.playing && replay.at === replay.last ? 0 : replay.at);
}

function follow(seat) {
  if (seat !== null && view.seat === null) map.fit([replay.agents[seat]], FOLLOW_MARGIN);
  Object.assign(view, { seat, tracking: seat !== null, scores: replay.scores(seat) });
  byId("roster").children[seat]?.scrollIntoView({ block: "nearest" });
  redraw({ withPanels: true });
}

function showAll() {
  map.fit(replay.extent(), FIT_MARGIN);
  follow(null);
}

function zoomBy(...how) {
  map.zoomBy(...how);
  redraw();
}

function seeThroughItsEyes(ownEyes) {
  Object.assign(view, { ownEyes, tracking: true });
  byId("own-eyes").checked = ownEyes;
  redraw({ withPanels: true });
}

// Calls back when the pointer goes down on an element, and as it moves until it is lifted.
function onDrag(target, drag) {
  target.addEventListener("pointerdown", (event) => {
    target.setPointerCapture(event.pointerId);
    drag(event);
  });
  target.addEventListener("pointermove", (event) => target.hasPointerCapture(event.pointerId) && drag(event));
}

function cellUnder(event) {
  const { x, y } = map.cellAt(event.offsetX, event.offsetY);
  const cell = { x: Math.floor(x), y: Math.floor(y) };
  const onMap = x >= 0 && y >= 0 && x < replay.width && y < replay.height;
  return onMap && (!view.witness || sees(view.witness, cell)) ? cell : null;
}

let grip = null;
onDrag(map.canvas, (event) => {
  if (event.type === "pointerdown") grip = { left: event.offsetX, top: event.offsetY, ...map.camera, dragged: false };
  const [right, down] = [event.offsetX - grip.left, event.offsetY - grip.top];
  grip.dragged ||= Math.hypot(right, down) > 4;
  if (!grip.dragged) return;
  view.tracking = false;
  map.moveTo(grip.x - right / map.camera.zoom, grip.y - down / map.camera.zoom);
  redraw();
});
map.canvas.onclick = (event) => {
  const cell = grip.dragged ? null : cellUnder(event);
  if (!cell) return;
  const reach = art.smallestFigure / 2 / map.camera.zoom; // from far off, an agent is drawn over many cells
  const near = replay.agents.filter((agent) => agent.alive && distance(agent, cell) <= reach);
  if (near.length) follow(near.sort((a, b) => distance(a, cell) - distance(b, cell))[0].number);
};
map.canvas.onpointermove = (event) => {
  const [tip, cell] = [byId("tip"), event.buttons ? null : cellUnder(event)];
  tip.hidden = !cell;
  if (!cell) return;
  tip.textContent = panels.describe(cell, view.witness);
  tip.style.left = `${Math.min(event.offsetX + 14, map.canvas.clientWidth - tip.offsetWidth)}px`;
  tip.style.top = `${Math.min(event.offsetY + 14, map.canvas.clientHeight - tip.offsetHeight)}px`;
};
map.canvas.onpointerleave = () => (byId("tip").hidden = true);
map.canvas.onwheel = (event) => {
  event.preventDefault();
  zoomBy(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
};
onDrag(map.minimap, (event) => {
  view.tracking = false;
  map.moveTo(event.offsetX / map.minimapScale, event.offsetY / map.minimapScale);
  redraw();
});
onDrag(byId("chart"), (event) => pauseAt(Math.round((event.offsetX / event.target.clientWidth) * replay.last)));

// Each control's button, its keys, and what it does.
const CONTROLS = [
  ["play", [" "], playOrPause],
  ["back", ["ArrowLeft"], () => pauseAt(replay.at - 1)],
  ["forward", ["ArrowRight"], () => pauseAt(replay.at + 1)],
  ["zoom-in", ["+", "="], () => zoomBy(1.5)],
  ["zoom-out", ["-"], () => zoomBy(1 / 1.5)],
  ["fit", ["Escape"], showAll],
  ["own-eyes", ["v", "V"], () => seeThroughItsEyes(!view.ownEyes)],
];
for (const [id, , act] of CONTROLS) byId(id).onclick = act;
onkeydown = (event) => {
  const control = CONTROLS.find(([, keys]) => keys.includes(event.key));
  if (!control || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  control[2]();
};
Object.assign(byId("scrub"), { max: replay.last, oninput: (event) => pauseAt(event.target.valueAsNumber) });
for (const group of new Set(["All", ...Object.values(GROUPS)])) {
  const onclick = () => {
    view.group = group;
    redraw({ withPanels: true });
  };
  byId("filters").append(element("button", { onclick }, group));
}
new ResizeObserver(() => redraw({ withPanels: true })).observe(map.canvas);
showAll();
if (art.heart.length) map.fit(art.heart, FIT_MARGIN);
