"use strict";
const token = new URLSearchParams(location.search).get("token");
// A copied tab shares its storage, so each load of the page is a labeller of its own unless it is a reload.
const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
const labeller = (isReload && sessionStorage.labeller) || crypto.getRandomValues(new Uint32Array(4)).join("-");
sessionStorage.labeller = labeller;
const part = (id) => document.getElementById(id);
const address = (path, more) => `${path}?${new URLSearchParams({ token, ...more })}`;
const CAPTIONS = new Map([["1", "Yes"], ["0", "No"]]);
let keys = new Map(), shown = "", isBusy = false, asked = 0;

// Every text goes in as text, and never as markup.
function element(tag, text, properties) {
  return Object.assign(document.createElement(tag), { textContent: text ?? "" }, properties);
}

function button(caption, key, action, properties) {
  const it = element("button", "", { onclick: () => action(it), ...properties });
  it.append(element("bdi", caption));
  if (key) {
    it.append(element("kbd", key));
    keys.set(key.toLowerCase(), it);
  }
  return it;
}

async function send(action, more) {
  if (isBusy) return;
  const number = ++asked;
  isBusy = action !== "state";
  try {
    const headers = { "Content-Type": "application/json" }, body = JSON.stringify({ labeller, ...more });
    const state = await (await fetch(address(action), { method: "POST", headers, body })).json();
    if (number !== asked) return;
    if (action !== "state" || part("note").isLost) part("note").textContent = state.note;
    part("note").isLost = false;
    show(state);
  } catch {
    if (shown === "failed") return;
    part("note").textContent = "fhat does not answer, and nothing more is saved. Run the command again to go on.";
    part("note").isLost = true;
  } finally {
    if (number === asked) isBusy = false;
  }
}

function content(item) {
  const parts = [];
  if (item.has_image) {
    parts.push(element("img", "", { src: address("image", { item: item.key }), alt: "The image cannot be shown." }));
  }
  const isBare = !item.columns.length && !item.has_image;
  for (const [name, text] of isBare ? [["id", item.key]] : item.columns) {
    const lengths = new Set(text.split("\n").map((line) => line.length));
    const className = text.includes("\n") && lengths.size === 1 ? "drawing" : "";
    parts.push(element("h2", name), element("p", text, { className, dir: "auto" }));
  }
  return parts;
}

function forSeveral(item, answer) {
  const [[yes], [no]] = item.choices;
  const toggle = (it) => (it.ariaPressed = String(it.ariaPressed !== "true"));
  const toggles = item.categories.map(([name, key]) => button(name, key, toggle, { ariaPressed: "false" }));
  const done = () => answer(toggles.map((it) => (it.ariaPressed === "true" ? yes : no)));
  return [...toggles, button("These, and no others", "Enter", done)];
}

function forOne(item, answer) {
  const isYesOrNo = item.choices.length === 2 && item.choices[0][0] === "1" && item.choices[1][0] === "0";
  const buttons = item.choices.map(([name, key]) =>
    button(isYesOrNo ? CAPTIONS.get(name) : name, key, () => answer([name]), { value: name }));
  if (isYesOrNo) keys.set("y", buttons[0]).set("n", buttons[1]);
  if (item.choices.every(([, key]) => key)) return buttons;
  const filter = element("input", "", { placeholder: "/ to type a name", ariaLabel: "Type a class's name" });
  const fits = (it) => it.value.toLowerCase().includes(filter.value.toLowerCase());
  filter.oninput = () => buttons.forEach((it) => (it.hidden = !fits(it)));
  filter.onkeydown = (event) => {
    const left = buttons.filter(fits), exact = left.find((it) => it.value.toLowerCase() === filter.value.toLowerCase());
    if (event.key === "Enter" && (exact || left.length === 1)) (exact ?? left[0]).click();
  };
  keys.set("/", { click: () => filter.focus() });
  return [filter, ...buttons];
}

function show(state) {
  if (state.phase === "over") return location.replace(address("report", { labeller }));
  part("bar").value = state.remaining === null ? 0 : state.done / (state.done + state.remaining || 1);
  const toGo = state.remaining ? `, and about ${state.remaining.toLocaleString("en")} to go` : "";
  part("progress").textContent = `${state.done.toLocaleString("en")} labelled${toGo}`;
  const item = state.item, now = state.phase === "item" ? `item ${item.key} ${state.can_undo}` : state.phase;
  if (now === shown) return;
  [shown, keys] = [now, new Map()];
  let main = [], answers = [], others = [button("Undo", "u", () => send("undo"), { disabled: !state.can_undo })];
  if (state.phase === "item") {
    const answer = (labels) => send("answer", { item: item.key, labels }), [skip, key] = item.skip;
    const isSeveral = item.categories.length > 1;
    main = content(item);
    const ofCategories = isSeveral ? "Which of these is it?" : item.categories.map(([name]) => `Is it ${name}?`);
    const question = [item.question, ofCategories].flat().join(" ").trim();
    if (question) main.push(element("h2", "question"), element("p", question));
    answers = (isSeveral ? forSeveral : forOne)(item, answer);
    others.push(button("Skip: I cannot tell", key, () => answer(Array(item.categories.length || 1).fill(skip))));
  } else if (state.phase === "list_done") {
    main = [element("p", "The list is done, and there is no verdict yet.")];
    answers = [button("Label more", "Enter", () => send("extend")), button("Stop here", "q", () => send("end"))];
  } else if (state.phase === "failed") {
    [main, others] = [[element("p", "fhat has stopped, and its terminal says why. Your earlier answers are saved.")], []];
  } else {
    main = [element("p", "One moment: the labels are being checked, or others have the last items.")];
  }
  part("shown").dataset.item = item?.key ?? "";
  part("shown").replaceChildren(...main);
  part("shown").scrollTop = 0;
  part("answers").replaceChildren(...answers);
  part("others").replaceChildren(...others);
}

addEventListener("keydown", (event) => {
  const isTyping = event.target.tagName === "INPUT" || (event.key === "Enter" && event.target.matches("button:not([aria-pressed])"));
  // A key that is held down would answer items that nobody has seen.
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const it = keys.get(event.key.toLowerCase());
  if (it) {
    event.preventDefault();
    it.click();
  }
});
send("state");
setInterval(() => shown === "failed" || send("state"), 1000);
