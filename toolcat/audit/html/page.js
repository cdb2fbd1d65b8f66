
// Set before the body is parsed, so that a long table is never laid out whole.
document.documentElement.classList.add("js");

async function copy(button) {
  const command = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
    setTimeout(() => { button.textContent = "Copy"; }, 1500);
  } catch {
    getSelection().selectAllChildren(command);
  }
}

/** Show the tools that a link stands for, if it is a tile or leads to a row. */
function followToTable(event, link, table) {
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  const id = link.dataset.tile ?? link.hash.slice(1);
  if (opensElsewhere || !(link.dataset.tile || table.rowsById.has(id))) return;
  event.preventDefault();
  table.choose(id);
}

addEventListener("DOMContentLoaded", () => {
  const table = new ToolTable();
  setUpTreemap();
  // Back from the table returns the focus to the link that led there.
  let departure = null;
  addEventListener("popstate", () => {
    if (departure?.from === location.href) departure.link.focus({ preventScroll: true });
  });
  document.addEventListener("click", (event) => {
    const [link, button] = ["a", ".command button"].map((selector) => event.target.closest(selector));
    if (button) copy(button);
    if (!link) return;
    const from = location.href;
    followToTable(event, link, table);
    departure = event.defaultPrevented ? { link, from } : null;
  });
});
