// Draws the points of the map, and names the types where there is room.
import { sum, svg } from "./dom.js";
import { isNew } from "./model.js";

export const PLOT = { width: 900, height: 720, margin: 36 };
const LONGEST_LABEL = 24;

export const distance = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);

export function onPlot({ x, y, mention }) {
  const { width, height, margin } = PLOT;
  return { x: margin + x * (width - 2 * margin), y: margin + y * (height - 2 * margin), mention };
}

/** A type keeps its hue whatever else changes. Ids in sequence lie the golden angle apart. */
function paint(model, id) {
  const row = model.rows.get(id);
  if (!row) return ["none", {}];
  const hash = [...id].reduce((total, letter) => (total * 10 + letter.codePointAt(0)) % 99991, 0);
  return [isNew(row) ? "new" : "known", { "--hue": Math.round(hash * 137.508) % 360 }];
}

export function plotLayers(model, spots, subject) {
  const groups = [...Map.groupBy(spots, (spot) => spot.mention.type)];
  const faded = (id) => (subject != null && (id == null || !model.isWithin(id, subject)) ? "faded" : "");
  groups.sort(([a, one], [b, other]) => faded(a).length - faded(b).length || other.length - one.length);
  const radius = spots.length > 600 ? 3.2 : 5;
  const placed = [];
  const dots = [];
  const labels = [];
  for (const [id, members] of groups) {
    const [kind, style] = paint(model, id);
    const circles = members.map(({ x, y }) => svg("circle", { cx: x.toFixed(1), cy: y.toFixed(1), r: radius }));
    dots.unshift(svg(`g.dots.${kind}.${faded(id)}`, { style }, circles));
    const isFree = (box) => !placed.some((other) => overlap(box, other));
    const box = id != null && labelBoxes(model.name(id), members).find(isFree);
    if (!box) continue;
    placed.push(box);
    labels.push(svg(`text.${kind}.${faded(id)}`, { x: box.x, y: box.y, style }, box.text));
  }
  return [dots, labels];
}

/** Above the densest clump, or else below it: the mean of a type in two clumps would lie in neither. */
function labelBoxes(name, members) {
  const letters = [...name];
  const text = letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL).join("")}…` : name;
  const sample = members.slice(0, 200);
  const neighbours = sample.map((spot) => sample.filter((other) => distance(spot, other) < 30).length);
  const densest = sample[neighbours.indexOf(Math.max(...neighbours))];
  const clump = sample.filter((spot) => distance(spot, densest) < 30);
  const x = sum(clump, (spot) => spot.x) / clump.length;
  const heights = clump.map((spot) => spot.y);
  const width = text.length * 8 + 8;
  const box = { text, width, x: Math.max(width / 2, Math.min(PLOT.width - width / 2, x)) };
  return [Math.min(...heights) - 9, Math.max(...heights) + 19].map((y) => ({ ...box, y }));
}

const overlap = (one, other) =>
  Math.abs(one.x - other.x) < (one.width + other.width) / 2 && Math.abs(one.y - other.y) < 17;
