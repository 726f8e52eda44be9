// What every page does: local times, confirming, copying, and following jobs as they run.

const announcer = document.getElementById("announcer");
const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = clock.format(new Date(time.dateTime));
  }
}

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  const label = (button.dataset.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(source.value ?? source.textContent);
    button.textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from pages that come over plain http.
    if (source.select) source.select();
    else getSelection().selectAllChildren(source);
    button.textContent = "Now press Ctrl+C";
  }
  announcer.textContent = button.textContent;
  setTimeout(() => (button.textContent = label), 2500);
}

// Fetch this page again and again, and take the live part from it, until that is no longer live.
async function follow(part) {
  for (let pause = 400; "live" in part.dataset; pause = Math.min(1.2 * pause, 2500)) {
    await new Promise((resume) => setTimeout(resume, pause));
    if (document.hidden) continue;
    const html = await fetch(location.href).then(
      (answer) => (answer.status < 500 ? answer.text() : null),
      () => null, // the server may be restarting
    );
    if (!html) continue;
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById(part.id);
    if (!fresh) return location.reload();
    showLocalTimes(fresh);
    if (fresh.isEqualNode(part)) continue;
    const step = fresh.querySelector("[data-announce]")?.textContent;
    if (step && step !== announcer.textContent) announcer.textContent = step;
    const stops = (root) => [...root.querySelectorAll("a, button, [tabindex]")];
    const focused = stops(part).indexOf(document.activeElement);
    const label = document.activeElement.textContent;
    part.replaceWith(fresh);
    // The focus stays in its place, unless another control has come there.
    const heir = stops(fresh)[focused];
    if (heir?.textContent === label) heir.focus({ preventScroll: true });
    part = fresh;
  }
}

// A second click must not start a second job.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) {
    event.preventDefault();
  } else {
    form.ariaBusy = "true";
  }
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});
document.addEventListener("click", ({ target }) => target.dataset.copy && copy(target));

showLocalTimes(document);
document.querySelectorAll("[data-live]").forEach(follow);
document.querySelector("#refusal:has(.notice)")?.focus();
