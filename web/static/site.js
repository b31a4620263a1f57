"use strict";

// What script adds to pages that are complete without it: copy buttons, search
// as you type, a filter for fields, and keys.

const box = document.querySelector('input[name="q"][type="search"]');
const view = document.getElementById("view");

function addCopyButton(block) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    const code = block.querySelector("pre");
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch { // there is no clipboard without HTTPS
      getSelection().selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => { button.textContent = "Copy"; }, 1500);
  });
  block.append(button);
}

async function fetchPart(url, id) {
  const reply = await fetch(url);
  const part = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById(id);
  if (!part) throw new Error(`the hub answered with status ${reply.status}`);
  return part;
}

const resultsFromHub = async (url) => [...(await fetchPart(url, "view")).children];

function searchInPlace() {
  const { index, script } = view.dataset; // set in a static export
  const home = [...view.children];
  const status = document.getElementById("status");
  let searcher;
  let latest;

  async function resultsFromIndex(url) {
    if (!url.search) return home;
    searcher ??= import(new URL(script, location)).then((module) => module.load(index));
    return [(await searcher)(url.searchParams)];
  }

  async function show(url) {
    latest = url;
    try {
      const nodes = await (index ? resultsFromIndex : resultsFromHub)(url);
      if (latest !== url) return;
      view.replaceChildren(...nodes);
      status.textContent = view.querySelector("[data-total]")?.textContent ?? "";
      history.replaceState(null, "", url);
    } catch (error) {
      searcher = undefined;
      view.replaceChildren(Object.assign(document.createElement("p"), { className: "notice bad", textContent: `Search failed: ${error.message}.` }));
    }
  }

  function typed() {
    const url = new URL(box.form.action);
    url.search = location.search;
    url.searchParams.delete("offset");
    url.searchParams.set("q", box.value);
    if (!box.value.trim()) url.searchParams.delete("q");
    return show(url);
  }

  let timer;
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(typed, index ? 0 : 80);
  });
  box.form.addEventListener("submit", (event) => {
    event.preventDefault();
    typed();
  });
  if (index && location.search) {
    box.value = new URLSearchParams(location.search).get("q") ?? "";
    show(new URL(location));
  }
}

// An export that was not told its address has a placeholder in its steps.
function fillInAddress(notice) {
  const address = new URL(notice.dataset.root, location).href.slice(0, -1);
  if (!/^https?:\/\/[\w.:/~-]+$/.test(address)) return; // it goes into commands unquoted
  const texts = document.createTreeWalker(notice.parentElement, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) texts.currentNode.data = texts.currentNode.data.replaceAll(notice.dataset.placeholder, address);
  notice.remove();
}

// The hub works out verdicts when they are first asked for.
async function awaitVerdicts(pause = 300) {
  if (!document.querySelector("#history[data-pending]")) return;
  await new Promise((resolve) => setTimeout(resolve, pause));
  const table = await fetchPart(location.href, "history");
  if (!document.getElementById("history").contains(document.activeElement)) document.getElementById("history").replaceWith(table);
  awaitVerdicts(pause * 1.5);
}

function addFieldFilter(schema) {
  const fields = [...schema.querySelectorAll("details, div")];
  if (fields.length < 12) return;
  const input = Object.assign(document.createElement("input"), { type: "search", placeholder: "Find a field", className: "small" });
  input.setAttribute("aria-label", input.placeholder);
  const wasOpen = new Set(schema.querySelectorAll("[open]"));
  const names = fields.map((field) => field.querySelector("b").textContent.toLowerCase());
  input.addEventListener("input", () => {
    const wanted = input.value.trim().toLowerCase();
    const matches = new Set(wanted ? fields.filter((_, i) => names[i].includes(wanted)) : []);
    const above = new Set();
    for (let field of matches) while ((field = field.parentElement) !== schema) above.add(field);
    const within = new Set();
    for (const field of fields) { // parents come first
      if (matches.has(field) || within.has(field.parentElement)) within.add(field);
      field.hidden = Boolean(wanted) && !within.has(field) && !above.has(field);
      if (field.localName === "details") field.open = wanted ? above.has(field) : wasOpen.has(field);
    }
  });
  schema.before(input);
}

function closePickers(except) {
  for (const picker of document.querySelectorAll(".picker[open]")) picker.open = picker.contains(except);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    box.focus();
    box.select();
  } else if (event.key === "Escape") {
    event.target.closest(".picker")?.querySelector("summary").focus();
    closePickers(null);
  } else if (view && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
    const stops = [box, ...view.querySelectorAll(".card h3 a")];
    const at = stops.indexOf(event.target);
    if (at < 0) return;
    event.preventDefault();
    stops[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
  }
}

document.querySelectorAll("[data-placeholder]").forEach(fillInAddress);
document.querySelectorAll(".code").forEach(addCopyButton);
document.querySelectorAll("[data-filter]").forEach(addFieldFilter);
document.addEventListener("keydown", onKey);
document.addEventListener("click", (event) => closePickers(event.target));
for (const tab of document.querySelectorAll(".tools .tabs a")) {
  tab.addEventListener("click", (event) => { // the same as following the link, but the page holds still
    event.preventDefault();
    const top = scrollY;
    location.replace(tab.href);
    scrollTo(0, top);
  });
}
if (view) searchInPlace();
awaitVerdicts();
