// A sentence of the summary leads to its place in the source, and that leads back.
element.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link) {
    event.preventDefault();
    const mark = document.getElementById(link.getAttribute("href").slice(1));
    mark.tabIndex = -1;
    mark.focus({ preventScroll: true });
    // On a wide screen the source scrolls by itself, and the summary stays where it is.
    const source = mark.closest(".source");
    source.scrollTop = mark.offsetTop - source.clientHeight / 3;
    mark.scrollIntoView({ block: "nearest" });
  } else back(event);
});
element.addEventListener("keydown", (event) => ["Enter", "Escape"].includes(event.key) && back(event));

function back(event) {
  const mark = event.target.closest("mark");
  if (!mark || String(window.getSelection())) return;
  event.preventDefault();
  element.querySelector(`a[href="#${mark.id}"]`).focus();
}
