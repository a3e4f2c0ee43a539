// Material leaves its search dialog without a name.
document.querySelector(".md-search").setAttribute("aria-label", "Search");

// What scrolls must be within reach of the keyboard.
addEventListener("load", () => {
  for (const box of document.querySelectorAll(".md-typeset__scrollwrap, pre > code")) {
    if (box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight) box.tabIndex = 0;
  }
});
