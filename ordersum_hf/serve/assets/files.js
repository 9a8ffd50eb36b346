// The drop zone. Gradio gives it `element`, `props` and `trigger`. Its value is each read file's name and key.
// A name goes in only as `textContent`: Gradio runs what its templates produce as code.
const input = element.querySelector("input");
const list = element.querySelector("ul");
const rows = [];

function publish() {
  props.value = rows.filter((row) => row.key).map((row) => [row.file.name, row.key]);
}

function forget(row) {
  row.stop.abort();
  if (row.key) navigator.sendBeacon("page/forget", JSON.stringify(row.key));
}

function show(row, status, share) {
  row.status.textContent = status;
  if (share === undefined) row.bar.removeAttribute("value");
  else row.bar.value = share;
}

function finish(row, problem) {
  row.bar.remove();
  row.item.className = problem ? "bad" : "read";
  row.status.textContent = problem ? `Not read: ${problem}` : "Read";
}

async function send(row) {
  const body = new FormData();
  body.append("files", row.file);
  show(row, "Reading");
  const response = await fetch("page/files", { method: "POST", body, signal: row.stop.signal });
  if (!response.ok) return finish(row, (await response.json()).error);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part; !(part = await reader.read()).done; ) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const news of lines.map((line) => JSON.parse(line))) {
      if (news.key) {
        row.key = news.key;
        finish(row, news.problem);
        return publish();
      }
      show(row, news.status, news.share);
    }
  }
  finish(row, "the server failed while reading it");
}

function add(file) {
  const [item, name, status, bar, remove] = ["li", "bdi", "small", "progress", "button"].map((tag) =>
    document.createElement(tag),
  );
  const row = { file, item, status, bar, stop: new AbortController() };
  name.textContent = file.name;
  bar.ariaLabel = `Reading ${file.name}`;
  remove.textContent = "Remove";
  remove.ariaLabel = `Remove ${file.name}`;
  remove.onclick = () => {
    forget(row);
    if (rows.includes(row)) rows.splice(rows.indexOf(row), 1);
    item.remove();
    input.focus();
    publish();
  };
  item.append(name, status, bar, remove);
  list.append(item);
  if (file.size > props.most_bytes) return finish(row, `it is over the limit of ${props.most_bytes / 1e6} MB`);
  if (rows.length >= props.most_files) return finish(row, `the page takes ${props.most_files} files at a time`);
  rows.push(row);
  show(row, "Waiting", 0);
  queue(row);
}

// Two at a time: a slow file leaves the others a way through, and one visitor cannot take all the server's readers.
const waiting = [];
let sending = 0;

function queue(row) {
  if (row) waiting.push(row);
  if (sending === 2 || !waiting.length) return;
  const next = waiting.shift();
  sending += 1;
  send(next)
    .catch(() => finish(next, "it could not be sent; it may be a folder, or the server may have stopped"))
    .finally(() => {
      sending -= 1;
      queue();
    });
}

input.addEventListener("change", () => {
  [...input.files].forEach(add);
  input.value = "";
});
// A file that is dropped beside the zone would otherwise replace the page.
for (const kind of ["dragover", "drop"]) {
  window.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (kind === "drop") [...event.dataTransfer.files].forEach(add);
  }, true);
}
window.addEventListener("pagehide", () => rows.forEach(forget));
