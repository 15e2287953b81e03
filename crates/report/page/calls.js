// A run's calls as a tree, alone or beside another run's.

import { align, marked } from "./alignment.js";
import { count, h, note, number } from "./dom.js";

const DEEPEST_INDENT = 14;
// Between two runs, a longer stretch of equal calls is folded away.
const LONGEST_UNFOLDED = 4;

function callParts([, , given, ending, variables, , leftOut]) {
  const listed = (pairs, sign, more, noun) => {
    const rest = more > 0 ? [`… ${count(more, `more ${noun}`)}`] : [];
    return [...pairs.map((pair) => pair.join(sign)), ...rest].join(", ");
  };
  return [
    listed(given, "=", leftOut[0], "argument"),
    ending,
    listed(variables, " = ", leftOut[1], "variable"),
  ];
}

function callCell(call, [given, ending, variables], isOwn) {
  const [depth, name, , , , isInRule] = call;
  return h(
    `div.call.${isInRule ? "in-rule" : ""}.${isOwn ? "own" : ""}`,
    { style: { paddingLeft: `${0.5 + 0.9 * Math.min(depth, DEEPEST_INDENT)}rem` } },
    h("b", name),
    ["(", given, ") "],
    h("span.ending", ending),
    variables.length > 0 && h("div.variables", variables),
  );
}

function leftOutCalls({ calls, callsMade }) {
  if (callsMade === 0) return note("No call was recorded.");
  const shown = `${number(calls.length)} of ${count(callsMade, "call")} are shown.`;
  return calls.length < callsMade && note(shown);
}

// Each call that has others below it can be closed.
export function callTree(details) {
  const stack = [h("div.calls")];
  details.calls.forEach((call, at) => {
    stack.length = Math.min(stack.length, call[0] + 1);
    const cell = callCell(call, callParts(call));
    const hasCallees = details.calls[at + 1]?.[0] > call[0];
    const node = hasCallees ? h("details", { open: "" }, h("summary", cell)) : cell;
    stack.at(-1).append(node);
    if (hasCallees) stack.push(node);
  });
  return [details.calls.length > 0 && stack[0], leftOutCalls(details)];
}

export function callTrees(left, right) {
  const keys = ({ calls }) => calls.map(([depth, name]) => `${depth} ${name}`);
  const sections = [];
  for (const pair of align(keys(left), keys(right))) {
    const calls = [left.calls[pair[0]], right.calls[pair[1]]];
    const parts = calls.map((call) => call && callParts(call));
    const isUnchanged = parts[0]?.join() === parts[1]?.join() && !calls[0][5];
    const isPair = calls.every(Boolean);
    const pieces = isPair && parts[0].map((part, at) => marked(part, parts[1][at]));
    const cell = (call, side) => {
      if (!call) return h("div.call.absent");
      return callCell(call, isPair ? pieces.map((sides) => sides[side]) : parts[side], !isPair);
    };
    if (sections.at(-1)?.isUnchanged !== isUnchanged) sections.push({ isUnchanged, rows: [] });
    sections.at(-1).rows.push(h("div.sides", calls.map(cell)));
  }
  const drawn = ({ isUnchanged, rows }) => {
    if (!isUnchanged || rows.length <= LONGEST_UNFOLDED) return rows;
    return h("details.fold", h("summary", `${count(rows.length, "call")}, the same in both`), rows);
  };
  const notes = h(
    "div.sides",
    [left, right].map((details) => h("div", leftOutCalls(details))),
  );
  return [sections.length > 0 && h("div.calls", sections.map(drawn)), notes];
}
