// Keep "What to expect" in step with the job form. One question is with the server at a time.

const form = document.querySelector("form[data-preview]");
const preview = document.getElementById("preview");
let timer, shown;

const question = () => String(new URLSearchParams(new FormData(form)));

async function update() {
  if (preview.ariaBusy) return;
  preview.ariaBusy = "true";
  try {
    while (shown !== question()) {
      shown = question();
      const body = new URLSearchParams(shown);
      const answer = await fetch(form.dataset.preview, { method: "POST", body });
      if (!answer.ok) throw new Error(answer.statusText);
      preview.innerHTML = await answer.text();
    }
  } catch {
    preview.textContent = "No estimate can be had just now.";
  } finally {
    preview.ariaBusy = null;
  }
}

if (form) {
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, 350);
  });
  update();
}
