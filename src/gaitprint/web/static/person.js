// One person's card: their walks, each of which can be played and mended.
import { button, counted, facts, field, fill, h, latestIn, refill, select, span } from "./dom.js";
import { editConsent, erase, move, rename } from "./editing.js";
import { player } from "./player.js";
import { address, get } from "./server.js";

const DEGREES_A_PIXEL = 0.6;
let visits = 0;

export async function showPerson(card, person, { enrol, want, walkId, remember }) {
  const [visit, detail] = [++visits, h(".stack")];
  // No button of the last person may stay in reach under the new one's row.
  card.inert = card.dataset.name !== person.name;
  const { walks, views, missing_views } = await get("people/walks", { name: person.name });
  if (visit !== visits) return;
  const choice = select(
    walks.map((walk) => [walk.id, title(walk)]),
    walkId,
    { change: showWalk },
  );
  function showWalk() {
    const [walk, stage] = [walks[choice.selectedIndex], h("div")];
    const passes = walk.pass_ids.map((id, index) => [id, `${index + 1} of ${walk.pass_ids.length}`]);
    const pass = select(passes, null, { change: () => showPass(stage, pass.value, walk) });
    remember(walk.id);
    refill(
      detail,
      passes.length > 1 && field("Pass", pass),
      stage,
      facts({
        Measured: `${counted(walk.frames, "frame")} · ${walk.view}${walk.segmenter && ` · segmenter ${walk.segmenter}`}`,
        Consent: walk.consent || "no note",
        "SHA-256": h("code", walk.sha256),
      }),
      h(
        ".actions",
        button("Edit the consent note", () => editConsent(person, walk)),
        button("Move this walk", () => move(person, walk, want)),
        button("Erase this walk", () => erase(person, walk), "warn"),
      ),
    );
    return showPass(stage, pass.value, walk);
  }
  const shown = showWalk();
  card.inert = false;
  card.dataset.name = person.name;
  refill(
    card,
    h(
      ".bar",
      h("h2", person.name),
      button("Add a walk", () => enrol(person.name)),
      button("Rename", () => rename(person, want)),
      button("Erase", () => erase(person), "warn"),
    ),
    h(
      ".views",
      h("span", "Enrolled from"),
      views.map((view) => h("span.badge", view)),
      missing_views.map((view) => h("span.badge.amber", `${view} missing`)),
    ),
    field("Walk", choice),
    detail,
  );
  await shown;
}

function title({ id, file, start_s, end_s, track, pass_ids }) {
  const part = (start_s || end_s) && (end_s ? span({ start: start_s ?? 0, end: end_s }, true) : `from ${start_s} s`);
  const passes = pass_ids.length > 1 && `${pass_ids.length} passes`;
  return [`${id}. ${file}`, part, track && `track ${track}`, passes].filter(Boolean).join(" · ");
}

async function showPass(element, id, { in_3d }) {
  element.dataset.pass = id;
  const walk = await get(`people/passes/${id}`);
  if (!element.isConnected || element.dataset.pass !== id) return;
  const image = h("img", { alt: in_3d ? "The walk in 3D" : "The walk's silhouettes", draggable: "false" });
  const load = latestIn(image);
  const turn = h("input", {
    type: "range",
    min: 0,
    max: 359,
    value: 25,
    "aria-label": "Turn",
    input: () => controls.redraw(),
  });
  const draw = (index) => load(address(`people/passes/${id}/${index}`, { turn_deg: turn.value }));
  const controls = player(walk, draw, { speed: 0.5 });
  if (in_3d) {
    image.className = "turnable";
    image.onpointerdown = (down) => {
      const from = turn.valueAsNumber;
      image.setPointerCapture(down.pointerId);
      image.onpointermove = (move) => {
        turn.value = (((from - (move.clientX - down.clientX) * DEGREES_A_PIXEL) % 360) + 360) % 360;
        controls.redraw();
      };
    };
    image.onlostpointercapture = () => (image.onpointermove = null);
  }
  fill(
    element,
    h(".stage.light", h(".figure", image, in_3d && h("label.turn", "Drag to turn", turn)), controls.element),
  );
  controls.seek(walk.times.length >> 1);
}
