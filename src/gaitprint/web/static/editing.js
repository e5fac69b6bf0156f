// Dialogs that mend or erase. Each is refused if the gallery is no longer as it was when the dialog opened.
import { confirmed, counted, field, formDialog, h } from "./dom.js";
import { whoIs } from "./enrol.js";
import { held, work } from "./server.js";

const now = () => ({ gallery_version: held.gallery_version });
const nameInput = (value) => h("input", { required: true, maxlength: 200, value, autocomplete: "off", dir: "auto" });

export function rename({ name }, want) {
  const [input, version] = [nameInput(name), now()];
  async function send() {
    const person = await whoIs(input.value, name, { renaming: true });
    if (!person) return false;
    want(person.name);
    await work("people/rename", { name, new: person.name, merge: person.same_person }, version);
  }
  formDialog(`Rename ${name}`, "Save", send, field("New name", input, "Cases and capture recordings follow"));
  input.select();
}

export function move(owner, walk, want) {
  const [input, version] = [nameInput(""), now()];
  async function send() {
    const person = await whoIs(input.value, owner.name);
    if (!person) return false;
    want(person.name, walk.id);
    await work("people/move", { walk_id: walk.id, name: person.name }, version);
  }
  formDialog(`Move ${walk.file}`, "Move", send, field("Who really walks in it", input, "They may be new"));
}

export function editConsent({ name, walks }, walk) {
  const [note, all] = [h("input", { value: walk.consent, dir: "auto" }), h("input", { type: "checkbox" })];
  const version = now();
  const send = () => work("people/consent", { name, note: note.value, walk_id: all.checked ? null : walk.id }, version);
  const forAll = walks > 1 && h("label.check", all, `For all ${walks} walks`);
  formDialog(`Consent of ${name}`, "Save", send, field("Consent note", note), forAll);
}

/** A person, or only one `walk` of theirs. */
export async function erase({ name, walks }, walk) {
  const [videos, version] = [h("input", { type: "checkbox", checked: true }), now()];
  const what = walk
    ? "this walk, and every case of the same footage"
    : `${counted(walks, "walk")}, and every case that names them or is of the same footage`;
  const sure = await confirmed(
    walk ? `Erase ${walk.file} of ${name}?` : `Erase ${name}?`,
    "Erase for good",
    h("p", `This erases ${what}. It can't be undone. Reports that were saved are not touched.`),
    h("label.check", videos, `Also delete any videos that a capture station recorded of ${walk ? "it" : "them"}`),
  );
  if (sure) await work("people/erase", { name, walk_id: walk?.id, videos: videos.checked }, version);
}
