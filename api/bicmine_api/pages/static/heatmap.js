// A bicluster's heatmap: its samples beside the others, under the sample sheet's tracks.

import { Chart, load, shorten } from "./chart.js";
import { CATEGORIES, INK, MISSING, OFF, ON, Z_LIMIT, bitmap, ofCell, ofShare } from "./colours.js";

const [HEADING, TRACK, GAP, NAMED_ROW, NAMED_GENES] = [24, 14, 12, 13, 60];
const OTHER = "#dddddd";
const clamp = (value, count) => Math.min(Math.max(value, 0), count - 1);

function range(track) {
  const known = track.values.filter((value) => value !== null);
  return [Math.min(...known), Math.max(...known)];
}

function trackColours(track) {
  const [low, high] = track.categories ? [] : range(track);
  return track.values.map((value) => {
    if (value === null) return "#ffffff";
    if (track.categories) return CATEGORIES[track.categories.indexOf(value)] ?? OTHER;
    return ofShare((value - low) / (high - low || 1));
  });
}

class Heatmap {
  constructor(data) {
    Object.assign(this, data);
    const cells = data.binary ? data.values : data.z;
    this.cells = bitmap(cells.map((row) => row.map((value) => ofCell(value, data.binary))));
    this.strips = data.tracks.map((track) => bitmap([trackColours(track)]));
  }

  layOut(width, pen) {
    const { genes, samples, tracks, n_inside: inside } = this;
    const widest = (names) => Math.max(0, ...names.map((n) => pen.measureText(shorten(n, 20)).width));
    this.geneNames = genes.length <= NAMED_GENES ? genes : [];
    this.left = 10 + Math.max(14, widest([...this.geneNames, ...tracks.map((t) => t.column)]));
    this.top = HEADING + tracks.length * TRACK + 6;
    this.row = this.geneNames.length ? Math.max(NAMED_ROW, Math.min(22, 360 / genes.length)) : 420 / genes.length;
    this.bottom = this.top + this.row * genes.length;
    const others = samples.length - inside;
    const room = width - this.left - 1 - (others ? GAP : 0);
    const own = others ? room * Math.min(Math.max(inside / samples.length, 0.25), 0.8) : room;
    this.sides = [
      { title: "Its samples", first: 0, count: inside, x: this.left, width: own },
      { title: "The others", first: inside, count: others, x: this.left + own + GAP, width: room - own },
    ].filter((side) => side.count);
    for (const side of this.sides) {
      side.cell = side.width / side.count;
      side.names = side.cell >= 11 ? samples.slice(side.first, side.first + side.count) : [];
    }
    return this.bottom + 8 + widest(this.sides.flatMap((side) => side.names));
  }

  paint(pen) {
    const { top, bottom, left, row, genes } = this;
    const upright = (text, x, y, align) => {
      pen.save();
      pen.translate(x, y);
      pen.rotate(-Math.PI / 2);
      pen.textAlign = align;
      pen.fillText(text, 0, 0);
      pen.restore();
    };
    pen.fillStyle = INK;
    for (const { title, first, count, x, width, cell, names } of this.sides) {
      pen.drawImage(this.cells, first, 0, count, genes.length, x, top, width, bottom - top);
      this.strips.forEach((strip, at) =>
        pen.drawImage(strip, first, 0, count, 1, x, HEADING + at * TRACK, width, TRACK - 2),
      );
      names.forEach((name, at) => upright(shorten(name, 20), x + (at + 0.5) * cell, bottom + 5, "right"));
      pen.save();
      pen.font = "600 13px Inter, sans-serif";
      pen.fillText(`${title} (${count.toLocaleString("en")})`, x, 10);
      pen.restore();
    }
    pen.textAlign = "right";
    this.geneNames.forEach((name, at) => pen.fillText(shorten(name, 20), left - 6, top + (at + 0.5) * row));
    this.tracks.forEach(({ column }, at) => pen.fillText(shorten(column, 20), left - 6, HEADING + at * TRACK + 6));
    if (!this.geneNames.length) upright("Genes", left - 14, (top + bottom) / 2, "center");
  }

  spotAt(x, y) {
    const side = this.sides.find((each) => x >= each.x && x < each.x + each.width);
    if (!side || y < HEADING || y >= this.bottom) return null;
    const gene = clamp(Math.floor((y - this.top) / this.row), this.genes.length);
    return { gene, sample: side.first + Math.floor((x - side.x) / side.cell) };
  }

  step(spot, dx, dy) {
    if (!spot) return { gene: 0, sample: 0 };
    return { gene: clamp(spot.gene + dy, this.genes.length), sample: clamp(spot.sample + dx, this.samples.length) };
  }

  box({ gene, sample }) {
    const side = this.sides.findLast(({ first }) => sample >= first);
    return [side.x + (sample - side.first) * side.cell, this.top + gene * this.row, side.cell, this.row];
  }

  mark(pen, spot) {
    Object.assign(pen, { strokeStyle: INK, lineWidth: 2 }).strokeRect(...this.box(spot));
  }

  describe(spot) {
    const { gene, sample } = spot;
    const [x, y, width, height] = this.box(spot);
    const value = this.values[gene][sample];
    const z = this.binary || value === null ? "" : `, z-score ${this.z[gene][sample].toFixed(2)}`;
    const lines = [
      `${this.genes[gene]} in ${this.samples[sample]}`,
      value === null ? "Missing" : `Value ${+value.toPrecision(4)}${z}`,
      ...this.tracks.map((track) => `${track.column}: ${track.values[sample] ?? "unknown"}`),
    ];
    return [x + width / 2, y + height / 2, lines];
  }
}

function legend({ binary, tracks, values, note }) {
  const element = (tag, ...children) => {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  };
  const swatch = (...colours) => {
    const made = element("i");
    made.style.background = colours[1] ? `linear-gradient(90deg, ${colours})` : colours[0];
    made.classList.toggle("ramp", colours.length > 1);
    return made;
  };
  const ramp = swatch(...[-1, -0.5, 0, 0.5, 1].map((share) => ofCell(share * Z_LIMIT)));
  const keys = [binary ? [swatch(ON), "on", swatch(OFF), "off"] : [element("b", "For each gene"), "low", ramp, "high"]];
  if (values.some((row) => row.includes(null))) keys.push([swatch(MISSING), "missing"]);
  for (const track of tracks) {
    const key = [element("b", shorten(track.column, 30))];
    if (track.categories) {
      const named = track.categories.slice(0, CATEGORIES.length);
      key.push(...named.flatMap((name, at) => [swatch(CATEGORIES[at]), shorten(name, 30)]));
      if (named.length < track.categories.length) key.push(swatch(OTHER), "other");
    } else {
      const [low, high] = range(track).map((value) => String(+value.toPrecision(3)));
      key.push(low, swatch(ofShare(0), ofShare(1)), high);
    }
    keys.push(key);
  }
  if (note) keys.push([`(${note})`]);
  return keys.map((key) => element("span", ...key));
}

const place = document.getElementById("heatmap");
const key = document.getElementById("heatmap-legend");
const [data] = await Promise.all([load(place.dataset.source), document.fonts.ready]).catch((error) => {
  key.textContent = "The heatmap could not be loaded. Try reloading the page.";
  throw error;
});
new Chart(place, new Heatmap(data));
key.append(...legend(data));
