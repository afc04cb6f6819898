"use strict";
// Everything from a conversation goes in through textContent, never as markup.

const $ = (selector, within = document) => within.querySelector(selector);
const POLL_MS = 1500;
const STEADY_MS = 700;
let movedAt = 0;
let asked = 0;
let shown = 0;

async function api(path, body) {
  const response = await fetch(`v1/reviews${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${sessionStorage.token}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
  });
  const reply = await response.json();
  if (response.status === 401) sessionStorage.removeItem("token");
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

async function showConversation(call, details) {
  const { messages, tools } = await api(`/${call.id}`);
  for (const { role, content, tool_calls: calls } of messages) {
    const made = (calls ?? []).map((c) => (c.function ? `${c.function.name} ${c.function.arguments}` : c));
    const parts = [content, ...made].filter(Boolean);
    const text = parts.map((part) => (typeof part === "string" ? part : JSON.stringify(part)));
    details.append(element("h3", role), element("pre", text.join("\n")));
  }
  details.append(element("h3", "Tools"), element("pre", JSON.stringify(tools, null, 2)));
}

function cardOf(call) {
  const card = $("template").content.firstElementChild.cloneNode(true);
  const held = call.decision === "escalate";
  // A score that the gate accepted would only sway the label.
  const score = held && call.score !== null && `score ${call.score.toFixed(3)}`;
  const chance = held && call.probability !== null && `${Math.round(call.probability * 100)}% likely right`;
  const suspect = call.suspect_argument && `Least trusted: ${call.suspect_argument}`;
  const expected = call.surrogate_expected && `the surrogate expected ${call.surrogate_expected}`;
  const texts = {
    ".outcome": held ? "Held" : "Accepted",
    ".facts": [new Date(call.at * 1000).toLocaleString(), call.model, score, chance].filter(Boolean).join(" · "),
    ".request": call.request || "See the conversation.",
    ".before": call.before,
    mark: call.marked,
    ".after": call.after,
    ".why": [held && `Held because ${call.reason}`, [suspect, expected].filter(Boolean).join("; "), ...call.problems]
      .filter(Boolean).map((line) => (line.endsWith("…") ? line : `${line}.`)).join(" "),
  };
  for (const [selector, text] of Object.entries(texts)) $(selector, card).textContent = text;
  card.dataset.id = call.id;
  const details = $("details", card);
  details.addEventListener("toggle", () => showConversation(call, details).catch(report), { once: true });
  for (const button of card.querySelectorAll("button")) {
    button.addEventListener("click", () => review(call, button.value));
  }
  return card;
}

async function review(call, verdict) {
  try {
    await api(`/${call.id}`, { review: verdict });
    $("#refused").textContent = "";
  } catch (error) {
    // It stays until the next review: another reviewer may have released the call.
    $("#refused").textContent = `Your review was not recorded. ${wordsFor(error)}`;
  }
  await refresh();
}

// A card that has just moved under the pointer must not take the click meant for another.
function steady() {
  const isMoving = performance.now() - movedAt < STEADY_MS;
  for (const button of document.querySelectorAll("article button")) button.disabled = isMoving;
  if (isMoving) setTimeout(steady, 100);
}

function show(section, { count, calls }, now) {
  $(".count", section).textContent = calls.length < count ? `(${calls.length} of ${count})` : `(${count})`;
  const cards = new Map([...section.querySelectorAll("article")].map((card) => [card.dataset.id, card]));
  let previous = $("p", section);
  for (const call of calls) {
    const card = cards.get(call.id) ?? cardOf(call);
    if (!cards.delete(call.id)) {
      previous.after(card);
      movedAt = performance.now();
    }
    const left = Math.ceil(call.waits_until - now);
    const state = left > 0 ? `The agent waits ${left} s more` : "The agent has moved on: approval will not run it";
    $(".state", card).textContent = call.decision === "escalate" && call.waits_until ? state : "";
    previous = card;
  }
  for (const card of cards.values()) {
    card.remove();
    movedAt = performance.now();
  }
}

async function refresh() {
  try {
    if (!sessionStorage.token) return;
    const number = ++asked;
    const queues = await api("");
    if (number < shown) return; // an older answer would bring back a card that was just reviewed
    shown = number;
    $("#about").textContent = `${queues.guarantee} Calls are deleted after ${queues.retention_days} days.`;
    $("#fault").textContent = "";
    document.title = `${queues.held.count ? `(${queues.held.count}) ` : ""}Calibrant review`;
    for (const name of ["held", "sampled"]) show($(`#${name}`), queues[name], queues.now);
    steady();
  } catch (error) {
    report(error);
  } finally {
    $("#sign-in").hidden = Boolean(sessionStorage.token);
    $("#queues").hidden = !sessionStorage.token;
  }
}

function wordsFor(error) {
  return error instanceof TypeError ? "The gate does not answer." : error.message;
}

function report(error) {
  $("#fault").textContent = wordsFor(error);
}

function takeTokenFromLink() {
  if (location.hash) {
    sessionStorage.token = decodeURIComponent(location.hash.slice(1));
    history.replaceState(null, "", location.pathname);
  }
  refresh();
}

$("#sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.token = $("input").value.trim();
  event.target.reset();
  refresh();
});
addEventListener("hashchange", takeTokenFromLink);
takeTokenFromLink();
setInterval(refresh, POLL_MS);
