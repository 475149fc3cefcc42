"use strict";

const LABELLED_PIXELS = 20;
const PATIENCE_MS = 2000;
const HINT = "Click a box to zoom. Enter goes to the next match, and Escape back.";

const byId = (id) => document.getElementById(id);
const graph = byId("graph");
const search = byId("search");

// Boxes come from left to right, each before those on it. So the first is the whole profile.
const boxes = Array.from(graph.children, (element) => {
  const [name, ...facts] = element.querySelector("title").textContent.split("\n");
  const start = Number(element.dataset.start);
  const weight = Number(element.dataset.weight);
  return { element, name, facts, start, weight, end: start + weight, y: Number(element.getAttribute("y")) };
});
const whole = boxes[0];
const boxOf = new Map(boxes.map((box) => [box.element, box]));
const boxAt = (event) => boxOf.get(event.target.closest("svg"));
const names = [...new Set(boxes.slice(1).map((box) => box.name))];

let zoomed = whole;
let matches = []; // widest first
let stopMatching = () => {};

function describe(box) {
  byId("name").textContent = box === whole ? "" : box.name;
  byId("facts").textContent = box === whole ? HINT : box.facts.join("  ·  ");
}

function label(box, isWide) {
  const text = box.element.querySelector("text");
  if (!isWide) {
    text?.remove();
  } else if (!text) {
    const added = whole.element.querySelector("text").cloneNode();
    added.textContent = box.name.slice(Number(box.element.dataset.skip));
    box.element.append(added);
  }
}

function zoom(target) {
  zoomed = target;
  const pixels = graph.width.baseVal.value;
  for (const box of boxes) {
    const left = (Math.max(box.start, target.start) - target.start) / target.weight;
    const right = (Math.min(box.end, target.end) - target.start) / target.weight;
    box.element.classList.toggle("hidden", right <= left);
    box.element.classList.toggle("below", box.y > target.y);
    if (right > left) {
      box.element.setAttribute("x", `${100 * left}%`);
      box.element.setAttribute("width", `${100 * (right - left)}%`);
      label(box, box === whole || (right - left) * pixels >= LABELLED_PIXELS);
    }
  }
  byId("reset").disabled = target === whole;
  describe(target);
}

function highlight(found, remark = "") {
  const wanted = new Set(found);
  let weight = 0;
  let countedTo = 0;
  matches = [];
  for (const box of boxes) {
    const isMatch = box !== whole && wanted.has(box.name);
    box.element.classList.toggle("match", isMatch);
    // A match that stands on another adds nothing to the share.
    if (isMatch && box.start >= countedTo) {
      matches.push(box);
      weight += box.weight;
      countedTo = box.end;
    }
  }
  matches.sort((a, b) => b.weight - a.weight);
  const isPartial = graph.dataset.partial === "true";
  const share = `Matched ${isPartial ? "at least " : ""}${(100 * weight / whole.weight).toFixed(1)}%`;
  const none = isPartial ? "No match in what is drawn" : "No match";
  byId("matched").textContent = search.value && (weight ? share : none) + remark;
}

// This runs in a worker, which can be stopped: a pattern such as (.*)*! would freeze the page.
function matchInWorker({ data: { pattern, names } }) {
  try {
    const expression = new RegExp(pattern);
    postMessage(names.filter((name) => expression.test(name)));
  } catch {
    postMessage(null);
  }
}
const workerURL = URL.createObjectURL(new Blob([`onmessage = ${matchInWorker}`], { type: "text/javascript" }));

// What was typed counts both as text and as a pattern, since C++ names are full of ( and *.
function find() {
  stopMatching();
  const pattern = search.value;
  const asText = pattern ? names.filter((name) => name.includes(pattern)) : [];
  highlight(asText);
  if (!/[\\^$.*+?()[\]{}|]/.test(pattern)) {
    return;
  }
  const worker = new Worker(workerURL);
  const finish = (found) => {
    stopMatching();
    highlight(asText.concat(found ?? []), found ? "" : " (as plain text)");
  };
  const timer = setTimeout(finish, PATIENCE_MS);
  stopMatching = () => {
    clearTimeout(timer);
    worker.onmessage = worker.onerror = null;
    worker.terminate();
  };
  worker.onmessage = (event) => finish(event.data);
  worker.onerror = () => finish();
  worker.postMessage({ pattern, names });
}

function zoomToNextMatch() {
  if (matches.length > 0) {
    zoom(matches[(matches.indexOf(zoomed) + 1) % matches.length]);
    scrollTo(0, zoomed.y - innerHeight * 0.75);
  }
}

function onKey(event) {
  const isTyping = event.target === search;
  if ((event.key === "/" && !isTyping) || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
    search.focus({ preventScroll: true });
    search.select();
  } else if (event.key === "Enter" && isTyping) {
    zoomToNextMatch();
  } else if (event.key === "Escape" && zoomed !== whole) {
    zoom(whole);
  } else if (event.key === "Escape") {
    search.value = "";
    find();
  } else {
    return;
  }
  event.preventDefault();
}

if (whole) {
  document.documentElement.classList.add("live");
  graph.addEventListener("click", (event) => zoom(boxAt(event) ?? zoomed));
  graph.addEventListener("mouseover", (event) => describe(boxAt(event) ?? zoomed));
  graph.addEventListener("mouseleave", () => describe(zoomed));
  byId("reset").addEventListener("click", () => zoom(whole));
  search.addEventListener("input", find);
  addEventListener("keydown", onKey);
  addEventListener("resize", () => zoom(zoomed));
  // A tall graph opens at its foot, and the panel stays in view.
  addEventListener("scroll", () => byId("panel").setAttribute("transform", `translate(0 ${scrollY})`));
  addEventListener("load", () => {
    zoom(whole);
    scrollTo(0, whole.y);
  });
}
