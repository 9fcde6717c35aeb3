// A small chart of lines, whose points are [x, y].
import { add, emptied } from "csnc/dom.js";

const short = (number) => String(Number(number.toPrecision(4)));
const extent = (numbers) => [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))];

// `margin` leaves room for the labels of the highest and lowest points, and `cursor` is a point to mark.
export function drawChart(parent, lines, { width, height, label, margin = 0, cursor }) {
  const points = lines.flatMap((line) => line.points);
  const chart = add(emptied(parent), "svg", { class: "chart", width, height, role: "img", "aria-label": label });
  if (!points.length) return;
  const [[left, right], [low, high]] = [0, 1].map((axis) => extent(points.map((point) => point[axis])));
  const place = ([x, y]) => [
    margin + ((x - left) / (right - left || 1)) * (width - margin - 4),
    high > low ? 6 + ((high - y) / (high - low)) * (height - 12) : height / 2,
  ];
  for (const y of margin ? new Set([low, high]) : []) {
    const at = place([left, y])[1];
    add(chart, "line", { x1: margin, x2: width, y1: at, y2: at, stroke: "#e8ecef" });
    add(chart, "text", { x: margin - 8, y: at + 4, "text-anchor": "end" }, short(y));
  }
  for (const { points, colour } of lines) add(chart, "polyline", { points: points.map(place), stroke: colour });
  if (cursor) add(chart, "circle", { cx: place(cursor)[0], cy: place(cursor)[1], r: 3.5, fill: lines[0].colour });
}
