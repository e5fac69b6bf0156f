// The People page: who is in the gallery, and what looks wrong in it.
import { button, counted, empty, fill, h, heading, refill, table } from "./dom.js";
import { enrolDialog } from "./enrol.js";
import { erase } from "./editing.js";
import { showPerson } from "./person.js";
import { about, get, held, work } from "./server.js";

const MOST_ROWS = 300;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export async function peoplePage(page) {
  const [top, doubts, body, others] = [h("div"), h("div"), h("div"), h("div")];
  const [list, card] = [h("div"), h("section.card.person")];
  const search = h("input", {
    type: "search",
    placeholder: "Find a name",
    "aria-label": "Find a name",
    dir: "auto",
    input: drawList,
  });
  const split = h(".split", h("section.card.list", search, list), card);
  // `wanted` is shown as soon as they are there, as after an enrolment or a renaming.
  let people, version, shown, wanted, walkId;
  const want = (name, walk) => ([wanted, walkId] = [name, walk]);
  const enrol = (name = "") => enrolDialog(name, want);

  function drawList() {
    const typed = folded(search.value.trim());
    const found = people.filter((person) => person.folded.includes(typed) || folded(person.name).includes(typed));
    const first = Math.max(found.findIndex((person) => person.name === shown) + 1 - MOST_ROWS, 0);
    const rows = found
      .slice(first, first + MOST_ROWS)
      .map((person) =>
        h(
          person.name === shown ? "tr.chosen" : "tr",
          { click: () => select(person.name) },
          h("td", button(person.name, null, "link")),
          h("td", person.walks),
          h(
            "td",
            person.hull_walks > 0 && h("span.badge.blue", "3D"),
            person.hull_walks < person.walks && h("span.badge", "2D"),
          ),
          h("td", person.frames.toLocaleString("en")),
        ),
      );
    refill(
      list,
      found.length ? table(["Name", "Walks", "Kind", "Frames"], rows) : h("small", "No one has such a name."),
      found.length > MOST_ROWS && h("small", `${found.length - MOST_ROWS} more; find them by name.`),
    );
  }

  function select(name, walk) {
    want(undefined, walk);
    shown = name;
    return drawChosen();
  }

  function drawChosen() {
    const person = [wanted, shown].map((name) => people.find((one) => one.name === name)).find(Boolean) ?? people[0];
    shown = person.name;
    drawList();
    return showPerson(card, person, { enrol, want, walkId, remember: (id) => (walkId = id) });
  }

  async function check() {
    const at = version;
    const found = await work("people/check");
    const rows = found.map(({ name, walk_id, file, kind, text }) =>
      h(
        "tr",
        h(
          "td",
          button(name, () => select(name, walk_id), "link"),
        ),
        h("td", walk_id && `${walk_id}. ${file}`),
        h("td", h("span.badge.amber", kind)),
        h("td", text),
      ),
    );
    const verdict = rows.length
      ? table(["Name", "Walk", "Kind", "What was seen"], rows)
      : h("p", "Nothing looks wrong. A walk is tested only against others from a like view, so this is no proof.");
    if (at === version) fill(doubts, h("section.card", { role: "status" }, h("h2", "Gallery check"), verdict));
  }

  async function load() {
    const at = (version = held.gallery_version);
    const [enrolled, unenrolled] = await Promise.all([get("people"), get("people/unenrolled")]);
    if (at !== version) return;
    people = enrolled;
    const walks = people.reduce((sum, person) => sum + person.walks, 0);
    refill(
      top,
      heading(
        "People",
        `${counted(people.length, "person", "people")} and ${counted(walks, "walk")} in ${about.gallery}`,
        people.length > 0 && button("Check the gallery", check),
        button("Enrol a person", () => enrol(), "primary"),
      ),
    );
    fill(doubts);
    refill(others, unenrolled.length > 0 && unenrolledCard(unenrolled));
    if (!people.length) return fill(body, nobody());
    if (!split.isConnected) fill(body, split);
    await drawChosen();
  }

  addEventListener("sync", function follow() {
    if (!page.isConnected) removeEventListener("sync", follow);
    else if (version !== held.gallery_version) load();
  });
  fill(page, top, doubts, body, others);
  await load();
}

const nobody = () =>
  h(
    "section.card",
    empty(
      "No one is enrolled yet",
      h("p", "Enrol people from video of them walking. The gallery keeps outlines, and no colour picture."),
    ),
  );

function unenrolledCard(people) {
  const rows = people.map((person) =>
    h(
      "tr",
      h("td", person.name),
      h("td", person.recordings),
      h("td", person.cases),
      h(
        "td.end",
        button("Erase", () => erase({ ...person, walks: 0 }), "warn", { "aria-label": `Erase ${person.name}` }),
      ),
    ),
  );
  return h("section.card", h("h2", "Known, but not enrolled"), table(["Name", "Recordings", "Cases", ""], rows));
}
