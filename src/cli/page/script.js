"use strict";
const links = [...document.querySelectorAll("nav a")];

// Gives a class to all that has the place of the element, and takes it from all else.
function light(name, element) {
  document.querySelectorAll("." + name).forEach(old => old.classList.remove(name));
  const related = element?.closest("section").querySelectorAll(`[data-at="${element.dataset.at}"]`);
  related?.forEach(other => other.classList.add(name));
}

// Scrolls each pane but one to the first thing in it that is pinned.
function reveal(except) {
  for (const pane of document.querySelectorAll(".pane:has(.pinned)")) {
    const first = [...pane.querySelectorAll(".pinned")].find(pinned => pinned.offsetParent);
    if (first && pane !== except) pane.scrollTop = first.offsetTop - pane.clientHeight / 3;
  }
}

function choose({ target }) {
  const [button, element] = [target.closest("button"), target.closest("[data-at]")];
  if (button) document.body.dataset.form = button.dataset.form;
  else if (target.closest(".pane")) light("pinned", element);
  reveal(target.closest(".pane"));
}

function markCurrent() {
  links.forEach(link => link.classList.toggle("current", link.hash === (location.hash || "#f0")));
}

document.addEventListener("mouseover", ({ target }) => light("pointed", target.closest("[data-at]")));
document.addEventListener("click", choose);
document.addEventListener("focusin", event => event.target.matches(".card") && choose(event));
document.querySelector("nav input").addEventListener("input", ({ target }) => {
  links.forEach(link => link.hidden = !link.firstChild.textContent.toLowerCase().includes(target.value.toLowerCase()));
});
addEventListener("hashchange", markCurrent);
markCurrent();
