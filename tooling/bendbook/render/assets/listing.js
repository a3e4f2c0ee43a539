// Takes the colours that the reader chose in the book. Material and mdBook each keep that choice in local storage.
function followScheme() {
  const page = document.documentElement;
  const scope = new URL(page.dataset.root || ".", location).pathname;
  const material = JSON.parse(localStorage.getItem(`${scope}.__palette`))?.color?.scheme;
  const chosen = material ?? localStorage.getItem("mdbook-theme");
  if (chosen && !page.dataset.scheme) page.dataset.scheme = /slate|coal|navy|ayu/.test(chosen) ? "dark" : "light";
}

// Marks the lines that the address names, as in #L3-L5,L9.
function markLines() {
  const ranges = [...location.hash.matchAll(/L(\d+)(?:-L(\d+))?/g)].map((m) => [+m[1], +(m[2] ?? m[1])]);
  for (const line of document.querySelectorAll(".line")) {
    const number = +line.dataset.line;
    line.classList.toggle("marked", ranges.some(([first, last]) => first <= number && number <= last));
  }
  document.querySelector(".marked")?.scrollIntoView();
}

// Points the first link at the quote that led here.
function linkBack() {
  const quotes = [...document.querySelectorAll(".backlink")].filter((link) => link.dataset.lines === location.hash);
  const quote = quotes.find((link) => link.href.split("#")[0] === document.referrer) ?? quotes[0];
  if (quote) Object.assign(document.getElementById("back"), { href: quote.href, textContent: `← ${quote.dataset.title}` });
}

addEventListener("hashchange", markLines);
addEventListener("DOMContentLoaded", markLines);
addEventListener("DOMContentLoaded", linkBack);
followScheme();
