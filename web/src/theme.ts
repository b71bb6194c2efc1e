/** Mends what the theme leaves hard to use with a keyboard, a screen reader or a printer. */

// These labels hide the text that is shown.
for (const element of document.querySelectorAll(".hide > summary, .search-button-field")) {
  element.removeAttribute("aria-label");
}

// A list may hold only list items, and the role that these come with is deprecated.
for (const entry of document.querySelectorAll(".citation-list > .citation")) entry.role = "listitem";

function letKeysScroll(): void {
  for (const box of document.querySelectorAll<HTMLElement>("pre, .pst-scrollable-table-container")) {
    box.tabIndex = box.scrollWidth > box.clientWidth ? 0 : -1;
  }
}

addEventListener("load", letKeysScroll);
addEventListener("resize", letKeysScroll);
addEventListener("toggle", letKeysScroll, { capture: true });

// A printer leaves out the dark background, and would put pale text on white paper.
const { dataset } = document.documentElement;
addEventListener("beforeprint", () => {
  const onScreen = dataset.theme;
  dataset.theme = "light";
  addEventListener("afterprint", () => Object.assign(dataset, { theme: onScreen }), { once: true });
});
