// What the terminal warned of, in its own words.

import { h, prose } from "./dom.js";
import { data } from "./state.js";

export function warningList() {
  const item = ([slug, text]) => h("li", h("b", `warning[${slug}]`), " ", prose(text));
  return (
    data.warnings.length > 0 &&
    h("ul.warnings.unsure", { "aria-label": "Warnings" }, data.warnings.map(item))
  );
}
