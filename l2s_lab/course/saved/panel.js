// The kernel sees only files. So our Jupyter extension saves the open notebooks before the kernel
// reads or changes them, and loads them again afterwards. Other editors have no such extension.

const PART = 2 ** 20; // bytes. The server drops a connection that sends it 10 MB at once.

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const paragraphs = (lines) => lines.map((line) => make("p", {}, line));

const warnings = (lines) => lines.map((l) => make("p", { className: "l2s-warning", role: "alert" }, l));

// Resolves to what could not be saved.
async function saveOpenNotebooks() {
  const { list = [], complete = true } = (await window.l2sLabEveryTab?.("save")) ?? {};
  return complete ? list : [...list, "the notebooks in another browser tab"];
}

// Resolves to what the learner must still do to see the restored work.
async function reloadNotebooks(names) {
  const reopen = `without saving, and open them again: ${names.join(", ")}.`;
  if (!window.l2sLabEveryTab) return [`Close these ${reopen}`];
  const { list, complete } = await window.l2sLabEveryTab("reload", names);
  const todo = list.map((path) => `${path} was edited meanwhile. Save it, and restore again.`);
  return complete ? todo : [...todo, `If another browser tab has these open, close them ${reopen}`];
}

function download(text) {
  const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
  const name = `l2s-lab-answers-${local.toISOString().slice(0, 16).replace(/[T:]/g, "-")}.json`;
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return name;
}

// A dialog, because reloading this notebook removes the panel.
function showReport(...parts) {
  const form = make("form", { method: "dialog" }, make("button", { autofocus: true }, "Close"));
  const dialog = make("dialog", { className: "l2s-answers", ariaLabel: "Answers restored" });
  dialog.append(...parts, form);
  dialog.dataset.lmSuppressShortcuts = "";
  dialog.addEventListener("close", () => dialog.remove());
  document.body.appendChild(dialog).showModal();
}

function render({ model, el, experimental }) {
  const save = make("button", { type: "button" }, "Download my answers");
  const restore = make("button", { type: "button" }, "Restore from a file…");
  const picker = make("input", { type: "file", accept: ".json,.ipynb", hidden: true });
  const status = make("div", { role: "status" });
  const advice = window.l2sLabEveryTab ? [] : ["Save your notebooks before you press either button."];
  const panel = make("div", { className: "l2s-answers", role: "group", ariaLabel: "Your answers" });
  el.appendChild(panel).append(...warnings(advice), save, restore, picker, status);
  const say = (lines, bad = []) => status.replaceChildren(...warnings(bad), ...paragraphs(lines));

  async function ask(request, buffers = []) {
    say(["Waiting for the kernel, which first finishes any cells that are running…"]);
    const { signal } = new AbortController(); // never sent, so there is no time limit
    const [reply] = await experimental.invoke("_answer", request, { buffers, signal });
    return reply;
  }

  let busy = false;
  const oneAtATime = (job) => async () => {
    if (busy) return;
    busy = true;
    await job().catch((error) => say([], [String(error)]));
    busy = false;
  };

  save.onclick = oneAtATime(async () => {
    say(["Saving the open notebooks…"]);
    const unsaved = await saveOpenNotebooks();
    const { file, report, problems } = await ask({ action: "save" });
    if (file) report.unshift(`Downloaded ${download(file)}.`);
    if (unsaved.length) problems.unshift(`NOT SAVED: the latest edits to ${unsaved.join(", ")}.`);
    say(report, problems);
  });

  restore.onclick = () => picker.click();
  picker.onchange = oneAtATime(async () => {
    const [file] = picker.files;
    picker.value = ""; // so that the same file can be chosen again
    const limit = model.get("max_bytes");
    if (file.size > limit) {
      return say([], [`An answers file holds at most ${limit / 1e6} MB. Nothing changed.`]);
    }
    for (let at = 0; at <= file.size; at += PART) {
      await ask({ action: "upload", at }, [await file.slice(at, at + PART).arrayBuffer()]);
    }
    const unsaved = (await saveOpenNotebooks()).join(", ");
    if (unsaved) return say([], [`Save or close ${unsaved}, and try again. Nothing changed.`]);
    const { changed, report, problems } = await ask({ action: "restore", name: file.name });
    say(report, problems);
    if (!changed?.length) return;
    const todo = await reloadNotebooks(changed);
    showReport(...warnings(todo), ...paragraphs([...report, "Run the cells again to carry on."]));
  });
}

export default { render };
