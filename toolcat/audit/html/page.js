"use strict";
// Set before the body is parsed, so that a long table is never laid out whole.
document.documentElement.classList.add("js");

const FIRST_ROWS = 25;
const MORE_ROWS = 250;
const byId = (id) => document.getElementById(id);
const formatted = (number) => number.toLocaleString("en-US");

function setUpTable() {
  const table = document.querySelector("#tools table");
  const [filter, server, group, flagged, more] = ["filter", "server", "group", "flagged", "show-more"].map(byId);
  const numberIn = (cell) => Number(cell.dataset.value ?? cell.textContent.replaceAll(",", ""));
  const rows = [...table.tBodies[0].rows].map((element) => ({
    element,
    words: [...element.cells].filter((cell) => !cell.matches(".count")).map((cell) => cell.textContent)
      .join(" ").toLowerCase(),
    tool: element.querySelector("code").textContent,
    server: element.querySelector(".server")?.textContent,
    group: element.querySelector(".group").textContent,
    full: numberIn(element.lastElementChild),
  }));
  let limit = FIRST_ROWS;
  let selectedTool = "";

  function show(count = FIRST_ROWS) {
    limit = count;
    const terms = filter.value.toLowerCase().split(/\s+/);
    const found = rows.filter((row) =>
      (selectedTool ? row.tool === selectedTool : terms.every((term) => row.words.includes(term)))
      && (!server?.value || row.server === server.value)
      && (!group.value || row.group === group.value)
      && (!flagged.checked || row.element.matches(".flagged")));
    const fragment = document.createDocumentFragment();
    for (const row of found.slice(0, limit)) fragment.append(row.element);
    table.tBodies[0].replaceChildren(fragment);
    const tokens = formatted(found.reduce((sum, row) => sum + row.full, 0));
    byId("matches").textContent = found.length
      ? `${formatted(found.length)} of ${formatted(rows.length)} tools · ${tokens} tokens`
      : "No tool matches.";
    more.hidden = found.length <= limit;
    more.textContent = `Show ${formatted(Math.min(MORE_ROWS, found.length - limit))} more`;
  }

  function sortBy(heading) {
    const isCount = heading.matches(".count");
    const current = heading.getAttribute("aria-sort");
    const descending = current ? current === "ascending" : isCount;
    const compare = isCount ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    for (const row of rows) {
      const cell = row.element.cells[heading.cellIndex];
      row.key = isCount ? numberIn(cell) : heading.cellIndex ? cell.textContent : row.tool;
    }
    rows.sort((a, b) => (descending ? -1 : 1) * compare(a.key, b.key));
    table.querySelector("[aria-sort]").removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    show(limit);
  }

  function reveal(part) {
    const nameOf = (level) => part.closest(`[data-by=${level}]`)?.querySelector("b").textContent ?? "";
    filter.value = selectedTool = nameOf("tool");
    group.value = selectedTool ? "" : nameOf("group");
    if (server) server.value = selectedTool ? "" : nameOf("server");
    flagged.checked = false;
    show();
    // A fragment lets the Back button return to the map.
    location.hash = "tools";
    byId("tools").scrollIntoView();
  }

  for (const heading of table.tHead.rows[0].cells) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(heading));
    heading.append(button);
  }
  filter.addEventListener("input", () => { selectedTool = ""; });
  document.querySelector(".controls").addEventListener("input", () => show());
  more.addEventListener("click", () => show(limit + MORE_ROWS));
  document.querySelector(".treemap").addEventListener("click", (event) => reveal(event.target));
  let limitOnScreen;
  addEventListener("beforeprint", () => { limitOnScreen = limit; show(Infinity); });
  addEventListener("afterprint", () => show(limitOnScreen));
  show();
  table.classList.add("ready");
}

function setUpCopying() {
  for (const button of document.querySelectorAll(".command button")) {
    button.addEventListener("click", async () => {
      const command = button.previousElementSibling;
      try {
        await navigator.clipboard.writeText(command.textContent);
        button.textContent = "Copied";
        setTimeout(() => { button.textContent = "Copy"; }, 1500);
      } catch {
        getSelection().selectAllChildren(command);
      }
    });
  }
}

addEventListener("DOMContentLoaded", () => {
  setUpTable();
  setUpCopying();
});
