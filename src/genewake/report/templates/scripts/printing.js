// Paper shows whole pictures, and what is folded away on the screen.

let unfolded = [];

addEventListener("beforeprint", () => {
  document.querySelectorAll("svg.zoomed").forEach(resetView);
  unfolded = [...document.querySelectorAll("section > details:not([open])")];
  for (const fold of unfolded) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of unfolded) fold.open = false;
});
