// What the heatmap and the network share: a sharp canvas, and a tip that follows pointer or keys.

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export async function load(address) {
  const answer = await fetch(address);
  if (!answer.ok) throw new Error(answer.statusText);
  return answer.json();
}

// Cut in the middle: ids often differ only at their ends.
export function shorten(text, most) {
  const half = Math.floor((most - 1) / 2);
  return text.length > most ? `${text.slice(0, most - 1 - half)}…${text.slice(-half)}` : text;
}

// `drawing` has these methods, in which a spot is whatever the drawing points at:
//   layOut(width, pen) gives the height; paint(pen); mark(pen, spot);
//   spotAt(x, y); step(spot, dx, dy), with no spot at first; describe(spot) gives [x, y, lines].
export class Chart {
  constructor(element, drawing) {
    [this.canvas, this.tip] = element.children;
    this.drawing = drawing;
    const { canvas } = this;
    const follow = ({ offsetX, offsetY }) => this.point(drawing.spotAt(offsetX, offsetY));
    canvas.addEventListener("pointermove", follow);
    canvas.addEventListener("pointerdown", follow);
    canvas.addEventListener("mouseleave", () => this.point(null));
    canvas.addEventListener("blur", () => this.point(null));
    canvas.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.point(null);
      if (!(event.key in STEPS) || event.altKey) return;
      event.preventDefault();
      this.point(drawing.step(this.spot, ...STEPS[event.key]));
    });
    addEventListener("resize", () => canvas.clientWidth === this.width || this.draw());
    this.draw();
  }

  draw() {
    const { canvas } = this;
    if (!canvas.clientWidth) return;
    const picture = (this.picture = document.createElement("canvas"));
    const pen = picture.getContext("2d");
    const font = "11px Inter, sans-serif";
    pen.font = font;
    this.width = canvas.clientWidth;
    const height = this.drawing.layOut(this.width, pen);
    canvas.width = picture.width = Math.round(this.width * devicePixelRatio);
    canvas.height = picture.height = Math.round(height * devicePixelRatio);
    for (const each of [pen, canvas.getContext("2d")]) {
      each.scale(devicePixelRatio, devicePixelRatio);
      Object.assign(each, { font, textBaseline: "middle", imageSmoothingEnabled: false });
    }
    this.drawing.paint(pen);
    this.point(null);
  }

  point(spot) {
    const { canvas, tip, picture } = this;
    const pen = canvas.getContext("2d");
    this.spot = spot;
    if (!picture) return;
    pen.save();
    pen.resetTransform();
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(picture, 0, 0);
    pen.restore();
    if (!spot) return tip.replaceChildren();
    this.drawing.mark(pen, spot);
    const [x, y, lines] = this.drawing.describe(spot);
    tip.textContent = lines.join("\n");
    tip.style.left = `${x < this.width / 2 ? x + 14 : x - 14 - tip.offsetWidth}px`;
    tip.style.top = `${y + 14}px`;
  }
}
