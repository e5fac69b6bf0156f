// The camera that the walker shows, which stands in until there are known points or a file, and can be adjusted by eye.
import { button, field, h, numberIn, numberInput, refill } from "./dom.js";

const TYPING_PAUSE_MS = 400;
// Each setting's label, decimals, and the step of the arrow keys.
const SETTINGS = {
  tilt_deg: ["Tilt down (°)", 1, 0.5],
  roll_deg: ["Roll (°)", 1, 0.5],
  focal_px: ["Focal length (px)", 0, 10],
};

export function estimateCard(open, view) {
  const [badge, words, fields, height] = [h("span.badge.amber"), h("p"), h(".settings"), h(".bar", { role: "status" })];
  const element = h("section.card", { hidden: true }, h(".bar", h("h2", "Camera"), badge), words, fields, height);
  let timer, loaded;

  async function load(withInputs) {
    const found = await open.get("estimate");
    refill(badge, found.fault ? "no estimate" : found.adjusted ? "estimate, adjusted" : "estimate");
    if (found.fault) return refill(words, `The camera can't be estimated from the walker, as ${found.fault}.`);
    const { doubt } = found;
    refill(
      words,
      "This is an estimate from the walker, not a calibration. ",
      doubt && `The walk leaves the tilt unsure by ${doubt.tilt_deg.toFixed(1)}°, `,
      doubt && `and the focal length by ${Math.round(100 * doubt.focal)}%. `,
      "Adjust it until the grid lies flat on the floor, or replace it with known points. Only those give true sizes.",
    );
    refill(
      height,
      h("small", `${found.height_m.toFixed(2)} m above the floor, if the walker is of average height`),
      found.adjusted && button("Back to the estimate", undo, "link"),
    );
    if (!withInputs) return;
    const inputs = Object.entries(SETTINGS).map(([name, [label, decimals, step]]) => {
      const attributes = { name, value: found[name].toFixed(decimals), input: adjust, keydown: nudge(step) };
      return field(label, numberInput(attributes));
    });
    refill(fields, inputs);
  }

  const nudge = (step) => (event) => {
    const sign = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!sign) return;
    event.preventDefault();
    event.target.value = Math.round(10 * (numberIn(event.target) + sign * step)) / 10;
    adjust();
  };

  function adjust() {
    clearTimeout(timer);
    const values = [...fields.querySelectorAll("input")].map((input) => [input.name, numberIn(input)]);
    if (values.some(([, value]) => value === null)) return;
    timer = setTimeout(() => change("adjust", Object.fromEntries(values), false), TYPING_PAUSE_MS);
  }

  function undo() {
    clearTimeout(timer);
    return change("no-adjustment", undefined, true);
  }

  async function change(action, details, withInputs) {
    await open.change(action, details);
    if (!element.isConnected) return open.draw();
    view.redraw();
    await load(withInputs);
  }

  function show(wanted) {
    element.hidden = !wanted;
    if (wanted) loaded ??= load(true);
  }

  return { element, show };
}
