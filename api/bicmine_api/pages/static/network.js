// A bicluster's network. The genes keep their places, so the switch changes only the links.

import { Chart, load, shorten } from "./chart.js";
import { BY_SIGN, INK } from "./colours.js";

const RING_GENES = 40; // the server puts up to this many on a ring, where their names fit

class Network {
  show({ nodes, edges }) {
    const byId = new Map(nodes.map((node) => [node.id, Object.assign(node, { links: [] })]));
    this.nodes = nodes;
    this.edges = edges.map((edge) => ({ ...edge, ends: [byId.get(edge.source), byId.get(edge.target)] }));
    for (const edge of this.edges) for (const node of edge.ends) node.links.push(edge);
    this.crowded = nodes.filter((node) => node.biclusters.length).length > RING_GENES;
    // Every view is as faint as the fullest one, so that they can be compared.
    this.most = Math.max(this.most ?? 0, edges.length);
  }

  layOut(width) {
    const height = Math.min(width, 620);
    const radius = height / 2 - 78;
    for (const node of this.nodes) node.at = [width / 2 + node.x * radius, height / 2 - node.y * radius];
    return height;
  }

  paint(pen) {
    this.paintEdges(pen, this.edges, Math.min(Math.max(9 / Math.sqrt(this.most + 1), 0.04), 0.7), 0.8);
    for (const node of this.nodes) this.paintNode(pen, node, this.crowded && node.biclusters.length ? 2.5 : 4.5);
    for (const node of this.nodes) if (!(this.crowded && node.biclusters.length)) this.paintName(pen, node);
  }

  paintEdges(pen, edges, opacity, lineWidth) {
    Object.assign(pen, { globalAlpha: opacity, lineWidth });
    for (const { ends, sign } of edges) {
      pen.strokeStyle = BY_SIGN[sign];
      pen.beginPath();
      for (const node of ends) pen.lineTo(...node.at);
      pen.stroke();
    }
    pen.globalAlpha = 1;
  }

  paintNode(pen, node, radius) {
    Object.assign(pen, { fillStyle: node.biclusters.length ? INK : "#fff", strokeStyle: INK, lineWidth: 1.2 });
    pen.beginPath();
    pen.arc(...node.at, radius, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }

  // Names point away from the centre, and none is upside down.
  paintName(pen, { id, x, y, at }) {
    const text = [shorten(id, 10), x < 0 ? -9 : 9, 0];
    pen.save();
    pen.translate(...at);
    pen.rotate(Math.atan2(-y, x) + (x < 0 ? Math.PI : 0));
    Object.assign(pen, { textAlign: x < 0 ? "right" : "left", fillStyle: INK, strokeStyle: "#fff", lineWidth: 3, lineJoin: "round" });
    pen.strokeText(...text);
    pen.fillText(...text);
    pen.restore();
  }

  spotAt(x, y) {
    const distance = ({ at }) => Math.hypot(at[0] - x, at[1] - y);
    const nearest = this.nodes.reduce((best, node) => (distance(node) < distance(best) ? node : best));
    return distance(nearest) < 14 ? nearest : null;
  }

  step(node, dx, dy) {
    return this.nodes.at(node ? (this.nodes.indexOf(node) + dx + dy) % this.nodes.length : 0);
  }

  mark(pen, node) {
    pen.fillStyle = "#ffffffb0";
    pen.fillRect(0, 0, pen.canvas.clientWidth, pen.canvas.clientHeight);
    this.paintEdges(pen, node.links, 0.8, 1.2);
    for (const { ends } of node.links) for (const end of ends) this.paintNode(pen, end, 3);
    this.paintNode(pen, node, 6);
  }

  describe({ id, at, links, biclusters }) {
    return [...at, [id, biclusters.length ? "In the bicluster" : "A neighbour", count(links.length, "link")]];
  }
}

const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const section = document.getElementById("network");
const summary = document.getElementById("network-summary");
const chosen = () => section.querySelector(":checked").value;
const network = new Network();
const views = {};
let chart;

async function show() {
  const over = chosen();
  const data = await (views[over] ??= load(`${section.dataset.source}?over=${over}`)).catch(() => null);
  if (over !== chosen()) return;
  if (!data) {
    delete views[over];
    summary.textContent = "The network could not be loaded. Try reloading the page.";
    return;
  }
  network.show(data);
  if (chart) chart.draw();
  else chart = new Chart(section.querySelector(".chart"), network);
  const notes = data.notes.map((note) => ` ${note[0].toUpperCase()}${note.slice(1)}.`).join("");
  summary.textContent = `${count(data.edges.length, "link")} with |r| above ${data.threshold} in ${count(data.n_samples, "sample")}.${notes}`;
  document.getElementById("graphml").search = `?format=graphml&over=${over}`;
}

section.addEventListener("change", show);
new IntersectionObserver(
  (entries, observer) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    show();
  },
  { rootMargin: "600px" },
).observe(section);
