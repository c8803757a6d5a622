"use strict";

const POLL_MILLIS = 1000;
const TIMEOUT_MILLIS = 4000;
const ICON_COLOURS = { good: "#22a366", warn: "#e59a23", bad: "#d93a3a", idle: "#8793a3" };

const byId = (id) => document.getElementById(id);

/** Spells out characters that would hide or reorder text. */
const printable = (text) =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (c) => "\\u" + c.codePointAt(0).toString(16).padStart(4, "0"));

/** The only way onto the page, where a string always becomes a text node. */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  made.className = classes;
  made.append(...children.filter(Boolean).map((c) => (typeof c === "string" ? printable(c) : c)));
  return made;
}

const drawn = new Map();

/** Leaves alone what has not changed, so that a reader can select and copy it. */
function draw(id, data, build) {
  const key = JSON.stringify(data);
  if (drawn.get(id) !== key) {
    drawn.set(id, key);
    byId(id).replaceChildren(...build(data));
  }
}

const write = (id, text) => draw(id, text, () => [printable(text)]);

function duration(millis) {
  if (millis < 1000) return `${millis} ms`;
  if (millis < 120000) return `${(millis / 1000).toFixed(1)} s`;
  return `${Math.round(millis / 60000)} min`;
}

const couldTakeOver = (member) => member.candidate && !member.error;
const isIdleStandby = (member) => member.state === "standby" && !couldTakeOver(member);
const obstacleOf = (member) =>
  member.error ? "its sidecar does not answer" : (member.whyNotCandidate ?? member.reason);

function backing(others) {
  const ready = others.filter(couldTakeOver).map((member) => member.id);
  if (ready.length) return `Could take over: ${ready.join(", ")}.`;
  const reasons = others.filter(obstacleOf).map((member) => `${member.id}: ${obstacleOf(member)}`);
  return `Nobody could take over${reasons.length ? ` (${reasons.join("; ")})` : ""}.`;
}

function verdict(view) {
  const serving = view.members.filter((member) => member.serving);
  const named = view.members.find((member) => member.id === view.active);
  // Answers differ in age, so two may claim the role for a moment.
  const active = serving.includes(named) ? named : serving[0];
  if (active || (named && named.source !== "sidecar" && !named.error)) {
    const { id, healthy } = active ?? named;
    const others = view.members.filter((member) => member.id !== id);
    const summary = `${backing(others)} Epoch ${view.epoch}.`;
    if (healthy === false) return ["bad", `${id} is kept active, but is not well`, summary];
    const calm = others.some(couldTakeOver) && !view.paused && !view.zookeeperError && !view.stuck;
    return [calm ? "good" : "warn", `${id} is active`, summary];
  }
  if (named && named.source !== "sidecar") {
    return ["bad", `${named.id} does not answer`, `It was active in epoch ${view.epoch}, and may still be.`];
  }
  return ["bad", "No active", "Each member below says what it is waiting for."];
}

function showVerdict(cluster, [tone, headline, summary]) {
  byId("verdict").className = `verdict ${tone}`;
  write("headline", headline);
  write("summary", summary);
  document.title = `${headline} · ${cluster}`;
  const dot = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r=".8" fill="${ICON_COLOURS[tone]}"/></svg>`;
  const icon = "data:image/svg+xml," + encodeURIComponent(dot);
  if (byId("icon").href !== icon) byId("icon").href = icon;
}

function notices(view) {
  return [
    view.stuck && ["bad", `The sidecar of ${view.self} is stuck.`, "Open this page on another member."],
    view.zookeeperError && [
      "bad",
      `${view.self} cannot use ZooKeeper.`,
      `Until it can, it cannot take over, and the timeline may be behind (${view.zookeeperError}).`,
    ],
    view.paused && ["warn", "Automatic failover is paused.", "Run haadmin -resume to end that."],
  ].filter(Boolean);
}

const notice = ([tone, title, text]) => element("li", tone, element("strong", "", title), " " + text);

function memberTone(member) {
  if (member.error || member.healthy === false) return "bad";
  if (member.healthy === null) return "idle";
  if (member.state === "active") return member.serving || member.source !== "sidecar" ? "good" : "warn";
  return member.state === "recovering" || isIdleStandby(member) ? "warn" : "calm";
}

function healthLabel(member) {
  if (member.healthy === null) return ["idle", "health unknown"];
  if (!member.healthy) return ["bad", member.serving ? "unhealthy, kept active" : "unhealthy"];
  if (member.error) return ["idle", "was healthy"];
  return isIdleStandby(member) ? ["warn", "could not take over"] : ["good", "healthy"];
}

function memberCard(member) {
  const [healthTone, health] = healthLabel(member);
  const why = !member.serving && member.whyNotCandidate;
  const relayed = member.source === "zookeeper" ? " The above is what it last wrote in ZooKeeper." : "";
  const card = element(
    "li",
    `member ${memberTone(member)}`,
    element(
      "div",
      "row",
      element("h3", "", member.id),
      element("span", "badge", member.state),
      element("span", `health end ${healthTone}`, health),
    ),
    element("p", "reason", member.reason),
    why && !member.reason.includes(why) && element("p", "error", `It could not take over: ${why}.`),
    member.error && element("p", "error", `No answer from its sidecar at ${member.error}.${relayed}`),
    element("p", "quiet", member.address, member.position && ` · position ${member.position}`),
  );
  card.dataset.member = member.id;
  return card;
}

function eventTitle({ kind, member, previous, cause }) {
  switch (kind) {
    case "PROMOTED":
      return ["good", previous && previous !== member ? `${member} took over from ${previous}` : `${member} became active`];
    case "ADOPTED":
      return ["calm", `${member} was found active, and adopted`];
    case "RESIGNED":
      return ["warn", `${member} resigned`];
    case "GAVE_UP":
      return ["bad", `${member} gave up before it was active`];
    default:
      return ["idle", `${member} ${cause}`.trim()];
  }
}

function phaseBars(phases) {
  const bar = element("div", "bar");
  bar.ariaHidden = "true";
  const legend = element("ul", "phases");
  for (const { phase, millis } of phases) {
    const part = element("span", "");
    const label = element("li", "", `${phase} ${duration(millis)}`);
    part.style.flexGrow = millis;
    part.title = label.textContent;
    part.dataset.phase = label.dataset.phase = phase;
    bar.append(part);
    legend.append(label);
  }
  return [bar, legend];
}

function eventItem(entry) {
  const [tone, title] = eventTitle(entry);
  const timed = entry.phases.length > 0;
  const took = entry.phases.reduce((sum, span) => sum + span.millis, 0);
  const when = new Date(entry.at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
  const facts = [["Cause", entry.cause], ["Proof", entry.proof]]
    .filter(([, text]) => text)
    .flatMap(([name, text]) => [element("dt", "", name), element("dd", "", text)]);
  return element(
    "li",
    `event ${tone} ${timed ? "takeover" : ""}`,
    element(
      "div",
      "row",
      element("h3", "", title),
      timed && element("span", "badge took", duration(took)),
      element("time", "quiet end", when),
    ),
    timed ? element("dl", "facts", ...facts) : entry.kind !== "OPERATOR" && element("p", "quiet", entry.cause),
    ...(timed ? phaseBars(entry.phases) : []),
  );
}

function timeline(history) {
  return history.length
    ? [...history].reverse().map(eventItem)
    : [element("li", "event idle quiet", "This sidecar knows of no events yet.")];
}

function show(view) {
  write("cluster", view.cluster);
  write("pulse", `Live from ${view.self}`);
  showVerdict(view.cluster, verdict(view));
  draw("notices", notices(view), (all) => all.map(notice));
  draw("members", view.members, (all) => all.map(memberCard));
  draw("timeline", view.history, timeline);
}

let last = null;

function showSilence() {
  const others = last?.view.members.filter((member) => member.id !== last.view.self) ?? [];
  const advice = others.length ? ` Try ${others.map((member) => member.address).join(" or ")}.` : "";
  const age = last ? `What follows is from ${last.at.toLocaleTimeString()}.` : "";
  write("pulse", "Retrying");
  showVerdict(last?.view.cluster ?? "zkfc", ["idle", "This sidecar does not answer", age + advice]);
}

async function poll() {
  const view = await fetch("cluster", { signal: AbortSignal.timeout(TIMEOUT_MILLIS) })
    .then((reply) => (reply.ok ? reply.json() : null))
    .catch(() => null);
  setTimeout(poll, POLL_MILLIS);
  document.body.classList.toggle("stale", !view);
  if (view) {
    last = { view, at: new Date() };
    show(view);
  } else {
    showSilence();
  }
}

poll();
