
// The treemap is one stop for the Tab key, and the arrow keys move within it.

const frameAround = (tile) => tile.parentElement.closest(".frame");
const linkOf = (tile) => (tile.matches("a") ? tile : tile.firstElementChild);

/** Return a tile's name after those of the frames around it. */
function tilePath(tile) {
  const frame = frameAround(tile);
  return (frame ? `${tilePath(frame)} › ` : "") + tile.querySelector("b").textContent;
}

const MOVES = {
  ArrowRight: (tile) => tile.nextElementSibling,
  ArrowLeft: (tile) => tile.previousElementSibling,
  ArrowDown: (tile) => tile.querySelector(".frame, .tile"),
  ArrowUp: frameAround,
  Home: (tile) => tile.parentElement.firstElementChild,
  End: (tile) => tile.parentElement.lastElementChild,
};

function setUpTreemap() {
  const map = document.querySelector(".treemap");
  let tabStop = map.querySelector("a");
  if (!tabStop) return;
  tabStop.tabIndex = 0;
  // Small tiles have no label, and a title shows only under the mouse.
  const readOut = (event) => { byId("readout").textContent = event.target.closest("a")?.title ?? ""; };
  map.addEventListener("mouseover", readOut);
  map.addEventListener("focusin", (event) => {
    tabStop.tabIndex = -1;
    tabStop = event.target;
    tabStop.tabIndex = 0;
    readOut(event);
  });
  map.addEventListener("keydown", (event) => {
    // With a modifier, an arrow is the browser's Back or Forward.
    if (!MOVES[event.key] || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    const next = MOVES[event.key](byId(event.target.dataset.tile));
    if (next) linkOf(next).focus();
  });
}
