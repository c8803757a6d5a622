"use strict";
// Draws /cluster. The sidecar makes every judgement, so that this page and haadmin -status agree.

const POLL_MILLIS = 1000;
const TIMEOUT_MILLIS = 4000;
/** From here on, an outage is more than the moment that a failover takes. */
const LONG_OUTAGE_MILLIS = 5000;
const TONES = { OK: "good", WARNING: "warn", CRITICAL: "bad" };
const ICON_COLOURS = { good: "#22a366", warn: "#e59a23", bad: "#d93a3a", idle: "#8793a3" };

// Drawing

const byId = (id) => document.getElementById(id);

/** Spells out characters that would hide or reorder text. */
const printable = (text) =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (c) => "\\u" + c.codePointAt(0).toString(16).padStart(4, "0"));

/** The only way onto the page, where a string always becomes a text node. */
const nodes = (children) =>
  children.flat().filter(Boolean).map((c) => (typeof c === "string" ? new Text(printable(c)) : c));

function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  made.className = classes;
  made.append(...nodes(children));
  return made;
}

/** Gives an element an identity among its siblings, which lasts while they come and go. */
function keyed(key, made) {
  made.dataset.key = key;
  return made;
}

const keyOf = (node) => node.dataset?.key ?? node.nodeName;

/** Changes only what differs, and moves nothing, so that a selection and the focus survive. */
function patch(parent, wanted) {
  const keys = new Set(wanted.map(keyOf));
  [...parent.childNodes].filter((old) => !keys.has(keyOf(old))).forEach((old) => old.remove());
  wanted.forEach((node, place) => {
    const old = parent.childNodes[place];
    if (!old || keyOf(old) !== keyOf(node)) {
      parent.insertBefore(node, old ?? null);
    } else if (old instanceof Text) {
      if (old.data !== node.data) old.data = node.data;
    } else if (!old.isEqualNode(node)) {
      old.className = node.className;
      patch(old, [...node.childNodes]);
    }
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

const draw = (id, ...children) => patch(byId(id), nodes(children));

function link(url, text) {
  const made = keyed(url, element("a", "", text));
  made.href = url;
  return made;
}

/** A list of names and values, without those that have no value. */
function facts(rows) {
  const shown = Object.entries(rows).filter(([, value]) => value);
  const row = ([name, value]) => keyed(name, element("div", "", element("dt", "", name), element("dd", "", value)));
  return element("dl", "facts", shown.map(row));
}

function duration(millis) {
  if (millis < 1000) return `${millis} ms`;
  if (millis < 120000) return `${(millis / 1000).toFixed(1)} s`;
  return `${Math.round(millis / 60000)} min`;
}

// The verdict

function stepItem({ text, command }) {
  return keyed(text, element("li", "", element("p", "", text), command && element("code", "", command)));
}

function showVerdict(cluster, tone, { headline, details, steps }) {
  byId("verdict").className = `verdict ${tone}`;
  draw(
    "verdict",
    element("h1", "", headline),
    element("div", "details", details.map((detail) => element("p", "", detail))),
    steps.length && element("section", "steps", element("h2", "", "What to do"), element("ul", "", steps.map(stepItem))),
  );
  document.title = `${headline} · ${cluster}`;
  const dot = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r=".8" fill="${ICON_COLOURS[tone]}"/></svg>`;
  const icon = "data:image/svg+xml," + encodeURIComponent(dot);
  if (byId("icon").href !== icon) byId("icon").href = icon;
}

// The members

function standing(member, paused) {
  if (member.drained) return member.serving ? "drained, but serving" : "drained";
  if (member.error) return "no answer";
  if (!member.healthy) return member.serving ? "unhealthy, kept active" : "unhealthy";
  if (member.candidate) return paused ? "could take over, but for the pause" : "could take over";
  if (member.serving) return "serving";
  if (member.state === "active") return "not elected";
  return member.whyNotCandidate ? "could not take over" : "";
}

function memberCard(member, view) {
  const remembered = member.source === "zookeeper";
  const why = member.whyNotCandidate;
  const saidAlready = [member.reason, ...view.verdict.details].some((text) => text.includes(why));
  const card = element(
    "li",
    `member ${member.level === "OK" && !member.serving ? "calm" : TONES[member.level]}`,
    element(
      "div",
      "row",
      element("h3", "", member.id),
      element("span", "badge", remembered ? `was ${member.state}` : member.state),
      element("span", "standing end", standing(member, view.paused)),
    ),
    element("p", "reason", remembered && "Last heard: ", member.reason),
    why && !member.drained && !saidAlready && keyed("why", element("p", "why", `It could not take over: ${why}.`)),
    facts({
      Link: member.link,
      Lag: member.lag?.text,
      Position: member.position,
      Service: member.service,
      Sidecar: member.id === view.self ? `${member.address} (this page)` : link(member.page, member.address),
      Version: member.version,
    }),
  );
  return keyed(member.id, card);
}

// The timeline

function eventTitle({ kind, member, previous, cause }) {
  switch (kind) {
    case "PROMOTED":
      return ["good", previous && previous !== member ? `${member} took over from ${previous}` : `${member} became active`];
    case "ADOPTED":
      return ["calm", `${member} was already active, and its sidecar took charge`];
    case "RESIGNED":
      return ["warn", `${member} stopped being active`];
    case "GAVE_UP":
      return ["bad", `${member} gave up before it was active`];
    default:
      return ["idle", `${member} ${cause}`.trim()];
  }
}

function phaseBars(phases) {
  const bar = element("div", "bar");
  bar.ariaHidden = "true";
  const total = phases.reduce((sum, span) => sum + span.millis, 0);
  const legend = element("ul", "phases", element("li", "", `The takeover took ${duration(total)}:`));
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

function outageBadge(millis) {
  const tone = millis < LONG_OUTAGE_MILLIS ? "good" : "bad";
  return element("span", `badge outage ${tone}`, `no active for ${duration(millis)}`);
}

function eventItem(entry) {
  const [tone, title] = eventTitle(entry);
  const timed = entry.phases.length > 0;
  const when = new Date(entry.at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
  const item = element(
    "li",
    `event ${tone} ${timed ? "takeover" : ""}`,
    element(
      "div",
      "row",
      element("h3", "", title),
      entry.outageMillis !== null && outageBadge(entry.outageMillis),
      element("time", "quiet end", when),
    ),
    timed && [facts({ Cause: entry.cause, Proof: entry.proof }), ...phaseBars(entry.phases)],
    !timed && entry.kind !== "OPERATOR" && element("p", "quiet", entry.cause),
  );
  return keyed(`${entry.at} ${entry.kind} ${entry.member}`, item);
}

function timeline(history) {
  return history.length
    ? history.map(eventItem).reverse()
    : element("li", "event idle quiet", "This sidecar knows of no events yet.");
}

// Polling

function show(view) {
  const stuck = `The sidecar of ${view.self} is stuck. Open another member's page.`;
  const details = [...view.verdict.details, ...(view.stuck ? [stuck] : [])];
  draw("cluster", view.cluster);
  draw("pulse", `Live from ${view.self}`);
  showVerdict(view.cluster, TONES[view.verdict.level], { ...view.verdict, details });
  draw("members", view.members.map((member) => memberCard(member, view)));
  draw("timeline-note", view.zookeeperError && `as last known: ${view.self} cannot use ZooKeeper`);
  draw("timeline", timeline(view.history));
}

function showSilence(last) {
  const others = last?.view.members.filter((member) => member.id !== last.view.self) ?? [];
  const details = [
    last && `What follows is from ${last.at.toLocaleTimeString()}.`,
    ...others.map(({ id, page, address }) => [`Try the page of ${id}: `, link(page, address)]),
  ];
  draw("pulse", "Retrying");
  showVerdict(last?.view.cluster ?? "zkfc", "idle", { headline: "This sidecar does not answer", details, steps: [] });
}

async function poll(last) {
  const view = await fetch("cluster", { signal: AbortSignal.timeout(TIMEOUT_MILLIS) })
    .then((reply) => (reply.ok ? reply.json() : null))
    .catch(() => null);
  setTimeout(poll, POLL_MILLIS, view ? { view, at: new Date() } : last);
  document.body.classList.toggle("stale", !view);
  if (view) {
    show(view);
  } else {
    showSilence(last);
  }
}

poll(null);
