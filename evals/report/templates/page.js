// Each trial waits in a <template>, which costs no layout. The address names the open one, so it can be linked to.
const dialog = document.querySelector("dialog");

function follow() {
  const trial = document.getElementById(location.hash.slice(1));
  if (!(trial instanceof HTMLTemplateElement)) return dialog.close();
  dialog.querySelector("article").replaceChildren(trial.content.cloneNode(true));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

addEventListener("hashchange", follow);
dialog.addEventListener("close", () => {
  if (!dialog.open && location.hash.startsWith("#trial-")) history.replaceState(null, "", location.href.split("#")[0]);
});
document.addEventListener("click", ({ target, clientX }) => {
  if (target === dialog && clientX < dialog.getBoundingClientRect().left) dialog.close();
  else if (!target.closest("a")) target.closest(".square")?.querySelector("a").click();
});
follow();
