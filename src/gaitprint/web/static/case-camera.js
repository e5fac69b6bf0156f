// Calibrating by clicks. The rows stay in place while answers arrive, so that typing is never interrupted.
import { estimateCard } from "./case-estimate.js";
import { clipChoice, stage } from "./case-stage.js";
import { button, field, filePicker, fill, form, h, numberIn, numberInput, refill, stat, table } from "./dom.js";
import { withUploads } from "./server.js";

const TYPING_PAUSE_MS = 250;
const LOUPE_PX = 132;
const LOUPE_ZOOM = 4;

export function cameraStep(open) {
  // The camera is that of the walker and the cohort.
  const filmed = open.state.clips.filter(
    (clip) => clip === open.state.clips[0] || clip.passes.some((pass) => pass.role && pass.role !== "known"),
  );
  if (!filmed.includes(open.clip)) open.clip = filmed[0];
  const { size, id: clip } = open.clip;
  const points = (open.points ??= open.state.points.map((point) => structuredClone(point)));
  const view = stage(open, "floor");
  const [marks, list, summary] = [h(".marks"), h(".points"), h("div", { role: "status" })];
  const estimate = estimateCard(open, view);
  const loupe = h("canvas.loupe", { width: LOUPE_PX, height: LOUPE_PX, hidden: true });
  let timer,
    fitted = points.filter(isWhole),
    cells = new Map();

  function pixelAt(event) {
    const box = view.picture.getBoundingClientRect();
    const shares = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    return shares.map((share, axis) => Math.round(100 * (Math.min(Math.max(share, 0), 1) * size[axis] - 0.5)) / 100);
  }

  function refit() {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const sent = points.filter(isWhole);
      await open.change("points", { clip, points: sent });
      fitted = sent;
      if (!list.isConnected) return open.draw();
      view.redraw();
      drawFit();
    }, TYPING_PAUSE_MS);
  }

  function mark(point, index) {
    const element = h(".mark", h("span", index + 1));
    const place = () =>
      ([element.style.left, element.style.top] = point.pixel.map((at, axis) => `${(100 * (at + 0.5)) / size[axis]}%`));
    element.onpointerdown = (down) => {
      element.setPointerCapture(down.pointerId);
      element.onpointermove = (move) => {
        point.pixel = pixelAt(move);
        cells.get(point).pixels.forEach((input, at) => (input.value = point.pixel[at]));
        place();
      };
    };
    element.onlostpointercapture = () => {
      element.onpointermove = null;
      if (isWhole(point)) refit();
    };
    place();
    return { mark: element, place };
  }

  function row(point, index) {
    const inputs = [..."xyz"].map((axis, at) => {
      function input(event) {
        const wasWhole = isWhole(point);
        point.place_m[at] = numberIn(event.target);
        if (wasWhole || isWhole(point)) refit();
      }
      return numberInput({ value: point.place_m[at], "aria-label": `${axis} of point ${index + 1}`, input });
    });
    function remove() {
      points.splice(index, 1);
      drawPoints();
      if (isWhole(point)) refit();
    }
    const pixels = ["column", "row"].map((axis, at) => {
      function input(event) {
        point.pixel[at] = numberIn(event.target) ?? 0;
        cells.get(point).place();
        if (isWhole(point)) refit();
      }
      return numberInput({ value: point.pixel[at], "aria-label": `Pixel ${axis} of point ${index + 1}`, input });
    });
    cells.get(point).pixels = pixels;
    return h(
      "tr",
      h("td", index + 1),
      [...pixels, ...inputs].map((input) => h("td", input)),
      cells.get(point).error,
      h("td", button("×", remove, "quiet", { "aria-label": `Remove point ${index + 1}` })),
    );
  }

  function drawPoints() {
    cells = new Map(points.map((point, index) => [point, { ...mark(point, index), error: h("td") }]));
    fill(
      marks,
      points.map((point) => cells.get(point).mark),
    );
    fill(
      list,
      points.length > 0 && table(["", "Column", "Row", "x (m)", "y (m)", "z (m)", "Error", ""], points.map(row)),
    );
    drawFit();
  }

  function drawFit() {
    const camera = open.state.camera?.is_estimate ? null : open.state.camera;
    const { camera_fault } = open.state;
    estimate.show(!camera);
    for (const [point, { mark, error }] of cells) {
      const at = fitted.indexOf(point);
      const leftOut = camera?.fit?.used[at] === false;
      fill(error, leftOut ? "left out" : camera?.fit?.errors_px[at]?.toFixed(1));
      for (const element of [mark, error]) element.classList.toggle("left-out", leftOut);
    }
    refill(
      summary,
      camera &&
        h(
          ".stats",
          stat("Error", camera.fit ? `${camera.fit.error_px.toFixed(2)} px` : "from a file"),
          stat("Height", `${camera.height_m.toFixed(2)} m`),
          stat("Focal length", `${camera.focal_px.toFixed(0)} px`),
        ),
      camera?.doubts.map((doubt) => h("p.callout", doubt)),
      camera_fault && h("p.callout.bad", `The points give no camera: ${camera_fault}.`),
      camera?.has_file &&
        h(
          "p.callout",
          camera.fit
            ? "These points have taken the place of the camera file. "
            : "The camera file is in use, unless four or more points give a camera. ",
          button("Remove the file", () => open.change("no-camera").then(() => open.draw()), "link"),
        ),
    );
  }

  function add(pixel, firstField) {
    points.push({ pixel, place_m: [null, null, 0] });
    drawPoints();
    const input = list.querySelectorAll("tbody tr:last-child input")[firstField];
    input.focus();
    input.select();
  }

  view.image.onclick = (event) => add(pixelAt(event), 2);
  view.picture.onpointermove = (event) => magnify(loupe, view.image, pixelAt(event), size);
  view.picture.onpointerleave = () => (loupe.hidden = true);
  view.picture.classList.add("clickable");
  view.picture.append(marks, loupe);
  drawPoints();
  return h(
    ".bench.wide",
    view.element,
    h(
      ".panel",
      estimate.element,
      h(
        "section.card",
        h(
          ".bar",
          h("h2", "Known points"),
          button("Add a point", () =>
            add(
              size.map((side) => side >> 1),
              0,
            ),
          ),
        ),
        filmed.length > 1 && [
          clipChoice(open, filmed),
          h("small", "One camera is used for all these clips; check the grid in each."),
        ],
        h(
          "small",
          "Click a point and type where it is: z is up from the floor, and y is to the left when facing along x. Four are the least; eight or more, spread wide, are better. Drag a mark to move it.",
        ),
        summary,
        list,
      ),
      fileCard(open),
    ),
  );
}

const isWhole = (point) => !point.place_m.includes(null);

function magnify(loupe, image, pixel, size) {
  const side = (LOUPE_PX / LOUPE_ZOOM) * (image.naturalWidth / image.clientWidth);
  const [x, y] = pixel.map((at) => ((at + 0.5) * image.naturalWidth) / size[0] - side / 2);
  const context = loupe.getContext("2d");
  context.clearRect(0, 0, LOUPE_PX, LOUPE_PX);
  context.drawImage(image, x, y, side, side, 0, 0, LOUPE_PX, LOUPE_PX);
  context.strokeStyle = "#ff2bd1";
  context.strokeRect(-1, -1, LOUPE_PX / 2 + 1, LOUPE_PX / 2 + 1);
  context.strokeRect(LOUPE_PX / 2, LOUPE_PX / 2, LOUPE_PX, LOUPE_PX);
  context.fillStyle = "#111b27";
  context.fillRect(0, LOUPE_PX - 20, LOUPE_PX, 20);
  Object.assign(context, { fillStyle: "white", font: "12px sans-serif", textAlign: "center" });
  context.fillText(pixel.map(Math.round).join(", "), LOUPE_PX / 2, LOUPE_PX - 6);
  loupe.hidden = false;
  loupe.classList.toggle("left", pixel[0] > size[0] / 2);
}

function fileCard(open) {
  const [file, name] = [filePicker("Camera file", "TOML, from gaitprint calibrate", { required: true }), h("input")];
  async function send() {
    await withUploads([file.input.files], (file) =>
      open.change("camera", { clip: open.clip.id, file, name: name.value }),
    );
    open.points = [];
    open.draw();
  }
  return h(
    "section.card",
    h(
      "details",
      h("summary", "Use a camera file instead"),
      form(
        send,
        file.element,
        field("Camera's name", name, "If the file holds several"),
        h(".actions", h("button.plain", "Use this camera")),
      ),
    ),
  );
}
