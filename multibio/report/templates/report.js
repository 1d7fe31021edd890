const dialog = document.querySelector("dialog");
const command = dialog.querySelector("pre");
const copy = document.getElementById("copy");

document.addEventListener("click", ({ target }) => {
  const figure = target.closest("button.figure");
  if (target === dialog) dialog.close(); // a click on the backdrop
  if (!figure) return;
  for (const place of dialog.querySelectorAll("[data-show]")) place.textContent = figure.dataset[place.dataset.show];
  command.hidden = copy.hidden = !figure.dataset.command;
  copy.textContent = "Copy the command";
  dialog.showModal();
});

copy.addEventListener("click", async () => {
  getSelection().selectAllChildren(command); // where the clipboard is barred, it is ready for Ctrl-C
  await navigator.clipboard.writeText(command.textContent);
  copy.textContent = "Copied";
});
