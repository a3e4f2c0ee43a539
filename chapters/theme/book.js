// Material leaves its search dialog without a name.
document.querySelector(".md-search").setAttribute("aria-label", "Search");
