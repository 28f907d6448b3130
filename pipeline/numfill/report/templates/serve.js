const [form, result, statusLine, errorLine] = ["ask", "result", "status", "error"].map(
  (id) => document.getElementById(id),
);
const { news, file, headline, date, token, go, example } = form.elements;
// A reply is shown only if nothing has been asked since its request, nor typed, for a result.
let latest = 0;
let isReading = false;

function showError(message) {
  errorLine.textContent = message;
  errorLine.hidden = !message;
}

// A result for other text would mislead, so it goes as soon as the text changes.
function clear() {
  go.textContent = headline.value.includes("___") ? "Fill" : "Check";
  if (isReading) return;
  latest += 1;
  result.replaceChildren();
  statusLine.replaceChildren();
  showError("");
}

// Gives the reply's text, or null if the request failed or is out of date.
async function post(path, type, body, doing) {
  clear();
  const turn = latest;
  const headers = { "Content-Type": type };
  if (token) headers.Authorization = `Bearer ${token.value}`;
  statusLine.replaceChildren(document.createElement("progress"), ` ${doing}…`);
  let text = null;
  let failure = "";
  try {
    if (!(await fetch("health")).ok && turn === latest) {
      statusLine.append(" The model is still loading, which takes minutes the first time.");
    }
    const reply = await fetch(path, { method: "POST", headers, body });
    if (reply.ok) text = await reply.text();
    else {
      const { detail } = await reply.json().catch(() => ({ detail: reply.statusText }));
      failure = detail.replace(/^row 0: /, "");
    }
  } catch {
    failure = "the server did not answer. Is `numfill serve` still running?";
  }
  if (turn !== latest) return null;
  statusLine.replaceChildren();
  showError(failure && `Error: ${failure}`);
  return text;
}

function choose(number) {
  for (const button of result.querySelectorAll("[data-number]")) {
    button.setAttribute("aria-pressed", button.dataset.number === number);
  }
  for (const finding of result.querySelectorAll("[data-finding]")) {
    finding.hidden = finding.dataset.finding !== number;
  }
  for (const mark of result.querySelectorAll(".story mark")) {
    mark.classList.toggle("evidence", mark.dataset.numbers.split(" ").includes(number));
  }
  const first = result.querySelector(".story .evidence");
  first?.parentElement.scrollTo(0, first.offsetTop - first.parentElement.clientHeight / 2);
}

async function readFile(chosen) {
  const path = `read?name=${encodeURIComponent(chosen.name)}`;
  if (isReading) return;
  const reading = post(path, "application/octet-stream", chosen, "Reading the file");
  isReading = go.disabled = true;
  const reply = await reading;
  isReading = go.disabled = false;
  file.value = "";
  if (reply === null) return;
  const story = JSON.parse(reply);
  news.value = story.news;
  statusLine.textContent = [`Read ${chosen.name}.`, ...story.warnings].join(" ");
  headline.focus();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (isReading) return;
  const row = { news: news.value, headline: headline.value, date: date.value || null };
  const html = await post("review", "application/json", JSON.stringify(row), "Working");
  if (html === null) return;
  result.innerHTML = html; // The server has escaped the user's text.
  const first = result.querySelector("button.flagged") ?? result.querySelector("[data-number]");
  choose(first?.dataset.number);
  result.querySelector("h2").focus({ preventScroll: true });
  result.scrollIntoView({ block: "nearest" });
});

result.addEventListener("click", ({ target }) => {
  if (target.dataset.number) choose(target.dataset.number);
  if (target.dataset.headline) {
    headline.value = target.dataset.headline;
    form.requestSubmit();
  }
});

example.addEventListener("click", () => {
  const hasText = news.value.trim() || headline.value.trim();
  if (hasText && !confirm("Replace your text with the example?")) return;
  news.value = "A fire on the harbour ferry hurt 14 people on Sunday. Crews saved 61 cars from "
    + "the lower deck. Repairs will cost $48,700, and the route will be shut for six weeks.";
  headline.value = "Ferry Fire Hurts 14, Shuts Route for 6 Months";
  form.requestSubmit();
});

headline.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    form.requestSubmit();
  }
});

for (const field of [news, headline, date]) field.addEventListener("input", clear);
file.addEventListener("change", () => file.files[0] && readFile(file.files[0]));
// Text that is dragged keeps the browser's own behaviour.
addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
addEventListener("drop", (event) => {
  const { files } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  if (files.length === 1) readFile(files[0]);
  else showError("Error: drop one file at a time.");
});
