// A case: its steps, around one state that is fetched again whenever the case or the gallery has changed.
import { cameraStep } from "./case-camera.js";
import { candidatesStep } from "./case-candidates.js";
import { keyFramesStep } from "./case-key-frames.js";
import { notesStep } from "./case-notes.js";
import { passesOf } from "./case-stage.js";
import { walkerStep } from "./case-walker.js";
import { button, confirmed, counted, fill, h, heading, refill, Told } from "./dom.js";
import { address, get, held, job, notify, sync, work } from "./server.js";

const STEPS = [
  ["Walker", walkerStep, (state) => passesOf(state, "walker").length],
  ["Camera", cameraStep, (state) => state.camera],
  ["Key frames", keyFramesStep, (state) => state.camera && passesOf(state, "walker").length],
  ["Candidates", candidatesStep, (state) => state.result === "stands"],
  ["Notes and history", notesStep, (state) => state.notes],
];
const CHANGED_ELSEWHERE =
  "This case was changed in another tab or by a command, and this page has followed. Its history says how.";

export async function casePage(page, id) {
  const path = `cases/${id}`;
  const [top, tabs, body] = [h("div"), h(".tabs", { role: "tablist" }), h("div", { role: "tabpanel" })];
  let [step, draws, waiting, queue] = [0, 0, 0, Promise.resolve()];
  let ownJobRuns = false;
  const open = {
    /** The frame on show in each clip, by its hash. */
    frames: new Map(),
    versions: () => ({ case_version: open.state.version, gallery_version: open.gallery_version }),
    address: (part, query) => address(`${path}/${part}`, { ...open.versions(), ...query }),
    get: (part) => get(`${path}/${part}`, open.versions()),
    work: (action) => work(`${path}/${action}`, undefined, open.versions()),
    /** Changes wait for each other, as each needs the version that the last one made. */
    change: (action, details) =>
      inTurn(async () => {
        const state = await job(`${path}/${action}`, details, open.versions());
        await load();
        if (state.stale) await drawAfresh();
        if (!("result" in state)) throw new Told();
      }),
    async draw(wanted = step) {
      const draw = ++draws;
      step = wanted;
      drawTabs();
      const content = await STEPS[step][1](open);
      if (draw === draws) refill(body, content);
    },
    showClip(clip) {
      open.clip = clip;
      return open.draw();
    },
  };

  function inTurn(task) {
    waiting++;
    return (queue = queue.catch(() => {}).then(task)).finally(() => waiting--);
  }

  async function load() {
    await sync();
    const { gallery_version } = held;
    const state = await get(path, { gallery_version });
    // A trimmed clip has a new id, and keeps its place.
    const place = open.state?.clips.indexOf(open.clip);
    Object.assign(open, { state, gallery_version, clip: state.clips[place] ?? state.clips[0] });
    const { size, frames } = state.clips[0];
    const clips =
      state.clips.length > 1
        ? counted(state.clips.length, "clip")
        : `${size[0]} × ${size[1]} pixels · ${counted(frames, "frame")}`;
    refill(top, heading(state.title, `Case ${id} · ${clips}`, button("Delete case", remove, "warn")));
    drawTabs();
  }

  function drawAfresh(wanted) {
    open.points = null;
    return open.draw(wanted);
  }

  function drawTabs() {
    const tab = ([title, , isDone], index) =>
      button(
        [h(isDone(open.state) ? "i.done" : "i", { "aria-hidden": "true" }, index + 1), title],
        () => open.draw(index),
        "tab",
        { role: "tab", "aria-selected": `${index === step}` },
      );
    refill(tabs, STEPS.map(tab));
  }

  async function remove() {
    const versions = open.versions();
    const warning =
      "Its silhouettes, notes and history are erased from the gallery. Save the report first if you need it.";
    if (await confirmed("Delete this case?", "Delete for good", h("p", warning)))
      await work(`${path}/delete`, undefined, versions);
  }

  addEventListener("sync", function follow() {
    if (!page.isConnected) return removeEventListener("sync", follow);
    const version = held.cases.find((one) => `${one.id}` === id)?.version;
    if (waiting || !version || (version === open.state?.version && held.gallery_version === open.gallery_version))
      return;
    inTurn(async () => {
      const before = open.state;
      await load();
      if (before && before.version !== open.state.version && !ownJobRuns) notify("warning", CHANGED_ELSEWHERE);
      // After a reload, a job that was started here may still be running.
      ownJobRuns = !before && held.jobs.some((one) => !one.ended);
      if (!before) await drawAfresh(open.state.result === "none" ? 0 : 3);
      // Only results and the history depend on the gallery.
      else if (before.version !== open.state.version || step >= 3) await drawAfresh();
    });
  });
  fill(page, top, tabs, body);
  await sync();
}
