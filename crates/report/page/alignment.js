// Lines two sequences up, and marks where two texts differ.

import { h } from "./dom.js";

// Past this many cells, all between the equal ends counts as different.
const MOST_CELLS = 4e6;
const TOKEN = /\p{L}+|\d+|[^\p{L}\d]/gu;

// Pairs of positions, in order. An item that only one side has is paired with -1.
export function align(left, right) {
  let start = 0;
  while (start < left.length && start < right.length && left[start] === right[start]) start += 1;
  let [rows, columns] = [left.length - start, right.length - start];
  while (rows && columns && left[start + rows - 1] === right[start + columns - 1]) {
    [rows, columns] = [rows - 1, columns - 1];
  }
  const fits = rows * columns <= MOST_CELLS;
  const common = new Uint16Array(fits ? (rows + 1) * (columns + 1) : 0);
  const rest = (row, column) => common[row * (columns + 1) + column] ?? 0;
  const isSame = (row, column) => fits && left[start + row] === right[start + column];
  for (let row = fits ? rows - 1 : -1; row >= 0; row -= 1) {
    for (let column = columns - 1; column >= 0; column -= 1) {
      common[row * (columns + 1) + column] = isSame(row, column)
        ? rest(row + 1, column + 1) + 1
        : Math.max(rest(row + 1, column), rest(row, column + 1));
    }
  }
  const pairs = Array.from({ length: start }, (_, at) => [at, at]);
  let [row, column] = [0, 0];
  while (row < rows || column < columns) {
    if (row < rows && column < columns && isSame(row, column)) {
      pairs.push([start + row++, start + column++]);
    } else if (
      column === columns ||
      (row < rows && rest(row + 1, column) >= rest(row, column + 1))
    ) {
      pairs.push([start + row++, -1]);
    } else {
      pairs.push([-1, start + column++]);
    }
  }
  for (let at = 0; start + rows + at < left.length; at += 1) {
    pairs.push([start + rows + at, start + columns + at]);
  }
  return pairs;
}

// Each text as pieces, with a mark around those that the other lacks.
export function marked(left, right) {
  if (left === right) return [left, right];
  const sides = [left, right].map((text) => text.match(TOKEN) ?? []);
  const pairs = align(...sides);
  return sides.map((tokens, side) => {
    const pieces = [];
    for (const pair of pairs.filter((pair) => pair[side] >= 0)) {
      // A word that an ellipsis cuts short may well be the same.
      const isOwn =
        pair[1 - side] < 0 && !/^\p{L}+…$/u.test(tokens.slice(pair[side], pair[side] + 2).join(""));
      if (pieces.at(-1)?.isOwn !== isOwn) pieces.push({ isOwn, text: "" });
      pieces.at(-1).text += tokens[pair[side]];
    }
    const drawn = (text) => (text.trim() ? text : text.replaceAll("\n", "↵\n"));
    return pieces.map(({ isOwn, text }) => (isOwn ? h("mark", drawn(text)) : text));
  });
}
