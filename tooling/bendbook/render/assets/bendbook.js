// Conveniences for a reader. The pages can be read without them. mdBook's page for printing has this once a chapter.
window.bendbook ??= (() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  // A figure's note keeps to the half of the window that the figure is not in.
  function placeNote() {
    const figure = document.activeElement;
    if (figure?.matches(".bb-figure")) {
      figure.classList.toggle("bb-low", figure.getBoundingClientRect().top > innerHeight / 2);
    }
  }

  // A link may lead into a tab or a folded block that is closed.
  function revealTarget() {
    const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
    if (!target?.closest(".bb-quote") || target.checkVisibility()) return;
    for (let inner = target; inner; inner = inner.parentElement) {
      if (inner.matches("details")) inner.open = true;
      if (inner.matches(".tabbed-block, .tabbed-set > .tabbed-content:not(:has(> .tabbed-block))")) {
        const place = all(`:scope > .${inner.classList[0]}`, inner.parentElement).indexOf(inner);
        all(":scope > input", inner.closest(".tabbed-set"))[place].checked = true;
      }
    }
    target.scrollIntoView();
  }

  // Paper has no focus, so there the notes are numbered and listed at the end.
  function listNotes() {
    removeNotes();
    const figures = all(".bb-figure[title]");
    const notes = [...new Set(figures.map((figure) => figure.title))];
    const made = (tag, properties) => Object.assign(document.createElement(tag), properties);
    for (const figure of figures) {
      figure.after(made("sup", { className: "bb-printed", textContent: `[${notes.indexOf(figure.title) + 1}]` }));
    }
    const list = made("ol", { className: "bb-printed" });
    list.append(...notes.map((note) => made("li", { textContent: note })));
    figures.at(-1)?.closest("article, main, [role=main], body").append(list);
  }

  function removeNotes() {
    for (const element of all(".bb-printed")) element.remove();
  }

  // mdBook's button copies what is shown, which for a change includes the lines that were removed.
  function copySource(event) {
    const block = event.target.closest?.(".bb-quote [data-copy]");
    if (block) Object.defineProperty(block.querySelector("code"), "innerText", { value: block.dataset.copy, configurable: true });
  }

  const dismiss = (isDismissed) => document.activeElement?.closest(".bb-figure")?.classList.toggle("bb-dismissed", isDismissed);
  addEventListener("keydown", (event) => event.key === "Escape" && dismiss(true));
  for (const name of ["focusin", "click"]) addEventListener(name, () => (dismiss(false), placeNote()));
  addEventListener("scroll", placeNote, { passive: true, capture: true });
  addEventListener("click", copySource, { capture: true });
  for (const name of ["load", "hashchange"]) addEventListener(name, revealTarget);
  addEventListener("beforeprint", listNotes);
  addEventListener("afterprint", removeNotes);
  return true;
})();
