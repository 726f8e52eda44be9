// The small heatmaps in a table of biclusters.

import { bitmap, ofCell } from "./colours.js";

for (const place of document.querySelectorAll("[data-thumbnail]")) {
  const { cells, n_inside, binary } = JSON.parse(place.dataset.thumbnail);
  const rows = cells.map((row) => row.map((value) => ofCell(value, binary)));
  for (const row of rows) row.splice(n_inside, 0, "transparent", "transparent");
  place.replaceWith(Object.assign(bitmap(rows), { ariaHidden: "true" }));
}
