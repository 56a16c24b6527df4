// What counts as an event, and of which kind.

const KINDS = {
  Trades: ["trade", "market"],
  Messages: ["communicate", "called"],
  Alliances: ["allied", "estranged"],
  Buildings: ["build", "collapsed", "delivered", "finished"],
  Institutions: ["post", "pledge", "bound", "kept_pledge", "broke_pledge", "released", "fined", "vote"],
  Treasury: ["taxed", "rewarded", "transferred"],
  Survival: ["grew_hungry", "grew_thirsty", "died"],
  Refusals: ["refused"],
  "Lost turns": ["lost"],
  Reasoning: ["reasoned"],
  Other: ["specialize", "collaborate"], // and any incident not named above
};
const KIND_OF = new Map(Object.entries(KINDS).flatMap(([kind, events]) => events.map((event) => [event, kind])));

// Those of the turn that the replay's tables are wound to.
function eventsOf(replay, art) {
  const turn = replay.turns[replay.at];
  const choices = turn.acts.flatMap((act) => [...thoughtsBehind(act, turn), ...deedsIn(act, turn, replay, art)]);
  const thirsts = [...replay.players.keys()]
    .filter((seat) => replay.isThirsty(seat) && !replay.isThirsty(seat, replay.at - 1))
    .map((seat) => ({ event: "grew_thirsty", seat, amount: turn.thirst[seat] }));
  return [...choices, ...thirsts, ...happeningsIn(turn)].map((event) => ({
    ...event,
    turn: turn.turn,
    group: KIND_OF.get(event.event) ?? "Other",
    place: event.seat in replay.players ? replay.placeOf(event.seat) : null,
  }));
}

// Why a player gave no action, and so waited. The runner notes a `fault`, and a model's seat an `error`.
function faultBehind({ seat, verb }, { notes }) {
  const note = notes?.[seat];
  return (verb === "wait" && [note?.fault, note?.error].find((cause) => typeof cause === "string")) || null;
}

function thoughtsBehind({ seat }, { notes }) {
  const thoughts = [notes?.[seat]?.reasoning, notes?.[seat]?.thinking].filter((each) => typeof each === "string");
  return thoughts.filter(Boolean).map((message) => ({ event: "reasoned", seat, message, noted: true }));
}

// An act is an event if it failed, or touched others or the map. A call is one event however many hear it.
function deedsIn(act, turn, replay, art) {
  const { seat } = act;
  const fault = faultBehind(act, turn);
  if (fault) return [{ event: "lost", seat, message: fault, noted: true }];
  if (act.outcome !== "done") return [{ event: "refused", seat, message: act.told }];
  const deed = { ...act, event: act.verb, other: act.partner };
  if (turn.signs[seat] === art.call) {
    const heard = incidentsOf(turn, "called", seat);
    return [{ ...deed, event: "called", what: heard[0]?.what, hearers: heard.map((each) => each.other) }];
  }
  const work = act.verb === "store" && replay.workAt(act.position);
  if (work) return [{ ...deed, event: "delivered", what: work }];
  return KIND_OF.has(act.verb) ? [deed] : [];
}

// All that an agent enjoys at one dawn is one event.
function happeningsIn(turn) {
  return turn.incidents.flatMap((incident) => {
    if (incident.event !== "enjoyed") return incident.event === "called" ? [] : [incident];
    const comforts = incidentsOf(turn, "enjoyed", incident.seat);
    return incident === comforts[0] ? [{ ...incident, comforts }] : [];
  });
}

function incidentsOf({ incidents }, event, seat) {
  return incidents.filter((each) => each.event === event && each.seat === seat);
}
