// Send a form's files with a progress bar. A refusal leaves the form, and its files, as they are.

const form = document.querySelector("form[data-max-bytes]");

function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  return `${+(bytes / 1000 ** power).toFixed(1)} ${["bytes", "kB", "MB", "GB"][power]}`;
}

function watch(box) {
  const input = box.querySelector("input");
  const showChoice = () => {
    const [file] = input.files;
    box.querySelector(".chosen").textContent = file ? `${file.name} (${size(file.size)})` : "";
  };
  input.addEventListener("change", showChoice);
  input.addEventListener("dragenter", () => box.classList.add("hovered"));
  input.addEventListener("dragleave", () => box.classList.remove("hovered"));
  input.addEventListener("drop", () => box.classList.remove("hovered"));
  showChoice();
}

// A file that is dropped anywhere goes to the box under it, or else to the main one.
function takeDrop(event) {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  const input = (event.target.closest(".drop") ?? form).querySelector("[type=file]");
  const one = new DataTransfer();
  one.items.add(file);
  input.files = one.files;
  input.dispatchEvent(new Event("change"));
}

function refuse(reason) {
  if (typeof reason === "string") {
    const notice = { className: "notice bad", role: "alert", textContent: reason };
    reason = Object.assign(document.createElement("p"), notice);
  }
  const place = form.querySelector("#refusal");
  place.replaceChildren(reason);
  // A message that names an option unfolds it.
  for (const name of reason.textContent.match(/[a-z]+_[a-z_]+/g) ?? []) {
    form.elements[name]?.closest("details")?.setAttribute("open", "");
  }
  place.focus();
}

function send(event) {
  event.preventDefault();
  if (form.ariaBusy) return;
  const body = new FormData(form);
  const bytes = [...body.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
  if (bytes > form.dataset.maxBytes) {
    const limit = size(+form.dataset.maxBytes);
    return refuse(`That is ${size(bytes)}, and this server takes ${limit}. Try compressing it.`);
  }
  const sending = form.querySelector(".sending");
  const [bar, status] = sending.children;
  const setBusy = (busy) => {
    form.ariaBusy = busy ? "true" : null;
    sending.hidden = !busy;
  };
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.upload.onload = () => {
    bar.removeAttribute("value");
    status.textContent = "Reading…";
  };
  request.onloadend = () => {
    if (request.status === 200) return location.assign(request.responseURL);
    setBusy(false);
    refuse(request.response?.querySelector("#refusal > *") ?? failure(request.status));
  };
  request.open("POST", form.action);
  request.responseType = "document";
  request.send(body);
  bar.value = 0;
  status.textContent = "Uploading…";
  setBusy(true);
}

function failure(status) {
  if (status === 401) return "You are no longer signed in. Reload the page.";
  if (status) return `The server refused the upload (status ${status}).`;
  return "The upload did not go through. If you edited a file after choosing it, choose it again.";
}

if (form) {
  form.querySelectorAll(".drop").forEach(watch);
  form.addEventListener("submit", send);
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", takeDrop);
}
