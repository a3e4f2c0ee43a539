// Marks the lines that the address names, as in #L3-L5,L9.
function markLines() {
  const ranges = [...location.hash.matchAll(/L(\d+)(?:-L(\d+))?/g)].map((m) => [+m[1], +(m[2] ?? m[1])]);
  for (const line of document.querySelectorAll(".line")) {
    const number = +line.dataset.line;
    line.classList.toggle("marked", ranges.some(([first, last]) => first <= number && number <= last));
  }
  document.querySelector(".marked")?.scrollIntoView();
}
addEventListener("hashchange", markLines);
markLines();
