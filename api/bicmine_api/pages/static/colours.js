// The colours of the downloadable figures, which colour-blind readers can tell apart.

export const INK = "#172433";
export const MISSING = "#b8bec6";
export const ON = "#0072b2";
export const OFF = "#eeeeee";
export const BY_SIGN = { 1: "#d55e00", "-1": "#0072b2" };
export const CATEGORIES = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#222222"];
export const Z_LIMIT = 2.5;

const BLUE_TO_RED = [[5, 48, 97], [67, 147, 195], [247, 247, 247], [214, 96, 77], [103, 0, 31]];
const PALE_TO_DARK = [[237, 233, 245], [63, 0, 125]];

function along(stops, share) {
  const place = Math.min(Math.max(share, 0), 1) * (stops.length - 1);
  const low = Math.min(Math.floor(place), stops.length - 2);
  const mixed = stops[low].map((from, at) => from + (stops[low + 1][at] - from) * (place - low));
  return `rgb(${mixed.map(Math.round)})`;
}

export const ofShare = (share) => along(PALE_TO_DARK, share);

// `value` is a z-score, or 0 or 1 if `binary`.
export function ofCell(value, binary) {
  if (value === null) return MISSING;
  if (binary) return value ? ON : OFF;
  return along(BLUE_TO_RED, (value / Z_LIMIT + 1) / 2);
}

// A canvas with one pixel for each colour in the rows.
export function bitmap(rows) {
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [rows[0].length, rows.length];
  const pen = canvas.getContext("2d");
  rows.forEach((row, y) =>
    row.forEach((colour, x) => {
      pen.fillStyle = colour;
      pen.fillRect(x, y, 1, 1);
    }),
  );
  return canvas;
}
