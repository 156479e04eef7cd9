// What the inspector's views share: asking the server, and small pieces of a page.
/* global html, svg, format, scale, stroke, authorization, askForToken */
/* exported ask, watch, put, card, notice, chip, dot, meter, picker, npcLink, archetypeLink, clock,
   fixed, label, timeChart, actionName, optionName, optionAndStep, isChosen, more, fact, ratio,
   originOf, showPaused, sentence */
'use strict';

const POLL_MS = 500;
const LATE_MS = 2500;  // An answer that takes longer is not live.

// A redraw between the press and the release of a button would swallow the click.
let pressed = false;
document.addEventListener('pointerdown', () => pressed = true);
for (const end of ['pointerup', 'pointercancel', 'contextmenu']) {
  document.addEventListener(end, () => setTimeout(() => pressed = false));
}
let paused = false;

// Resolves to {text, status, body, refused}. The status is 0 if the server did not answer.
async function ask(path, parameters = {}) {
  try {
    const response = await fetch(
        `api/${path}?${new URLSearchParams(parameters)}`,
        {headers: authorization(), signal: AbortSignal.timeout(30000)});
    const text = await response.text();
    const refused = response.status === 401 || response.status === 403;
    const answer = {text, status: response.status, body: JSON.parse(text), refused};
    if (refused) askForToken(answer);
    return answer;
  } catch (error) {
    return {text: '', status: 0, body: {error: 'the server does not answer'}};
  }
}

function showLink(state, words) {
  const link = document.getElementById('link');
  link.className = state;
  if (link.textContent !== words) link.textContent = words;
}

function showPaused(pause) {
  paused = pause;
  showLink(pause ? 'paused' : '', pause ? 'Paused' : 'Resuming');
}

// Calls `show` with each answer that differs from the one before. `parameters` is a function. A
// costly answer is asked for less often, and a hidden or paused page asks for nothing. Returns a
// function that asks again at once, and shows the answer whatever it is.
function watch(path, parameters, show, period = POLL_MS) {
  let last = null;
  let timer = 0;
  let asked = 0;
  const take = (answer) => {
    if (answer.status === 0) {
      showLink('gone', 'The server does not answer. Trying again\u2026');
    } else if (answer.status === 429) {
      showLink('', 'The inspector is busy');
    } else if (!pressed) {
      showLink('live', 'Live');
      if (answer.text !== last) show(answer);
      last = answer.text;
    }
  };
  const poll = async () => {
    const [began, mine] = [performance.now(), ++asked];
    if (!paused && (!document.hidden || last === null)) {
      const late = setTimeout(() => paused || take({status: 0}), LATE_MS);
      const answer = await ask(path, parameters());
      clearTimeout(late);
      if (answer.refused) return showLink('', '');
      if (mine !== asked) return;
      if (!paused) take(answer);
    }
    timer = setTimeout(poll, Math.min(3000, Math.max(period, 3 * (performance.now() - began))));
  };
  poll();
  return () => {
    clearTimeout(timer);
    last = null;
    poll();
  };
}

// Leaves the page alone where nothing differs, and the keyboard on the link that it was on.
function put(parent, ...children) {
  const fresh = html('div', {}, children).childNodes;
  const old = parent.childNodes;
  if (fresh.length === old.length && [...fresh].every((one, i) => one.isEqualNode(old[i]))) return;
  const focused = parent.contains(document.activeElement) && document.activeElement.href;
  parent.replaceChildren(...fresh);
  const again = [...parent.querySelectorAll('a')].find((link) => link.href === focused);
  if (again) again.focus({preventScroll: true});
}

function card(title, controls, about, ...content) {
  return html(
      'section', {}, html('div', {class: 'heading'}, html('h2', {}, title), controls),
      html('p', {}, about), content);
}

function notice(title, ...words) {
  return html('div', {class: 'notice'}, html('h2', {}, title), html('p', {}, words));
}

function chip(content, kind = '') {
  return html('span', {class: `chip ${kind}`}, content);
}

function dot(paint) {
  return svg('svg', {class: 'dot', viewBox: '-1 -1 2 2'}, svg('circle', {r: 1, fill: paint}));
}

function meter(share, paint) {
  const track = (part, fill) =>
      svg('rect', {y: 8, height: 6, rx: 3, width: `${100 * part}%`, fill});
  return svg(
      'svg', {class: 'inline'}, track(1, 'var(--line)'),
      track(Math.max(0, Math.min(1, share || 0)), paint));
}

// A labelled menu. `offer` sets its [value, words] entries, and keeps the choice if it can.
function picker(name, change) {
  const menu = html('select', {change, name: name.toLowerCase()});
  let offered = '';
  return {
    element: html('label', {}, name, menu),
    value: () => menu.value,
    offer(entries, preferred = menu.value) {
      if (offered === JSON.stringify(entries)) return;
      offered = JSON.stringify(entries);
      put(menu, entries.map(([value, words]) => html('option', {value}, words)));
      if (entries.some(([value]) => value === preferred)) menu.value = preferred;
    },
  };
}

function npcLink(id, decision = null, words = id) {
  const query = new URLSearchParams(decision === null ? {npc: id} : {npc: id, decision});
  return html('a', {href: `?${query}`}, words);
}

function archetypeLink(name) {
  return html('a', {href: `?${new URLSearchParams({view: 'archetype', name})}`}, name);
}

function fact(name, value) {
  return chip([`${name} `, html('b', {}, value)]);
}

function sentence(...words) {
  return html('p', {class: 'said'}, words);
}

function ratio(share) {
  return `${format(Math.round(1000 * share) / 10)}%`;
}

// Of a RuleReport. A brain makes a covering rule, which has no conditions, so that an action gets
// tried.
function originOf(rule) {
  if (rule.origin === 'ORIGIN_AUTHORED') return 'authored';
  return rule.when.length === 0 ? 'covering' : 'discovered';
}

function more(count, what) {
  return count > 0 && html('p', {}, `and ${count.toLocaleString('en')} more ${what}`);
}

// Game seconds as H:MM:SS.
function clock(seconds) {
  const whole = Math.floor(Math.abs(seconds));
  const two = (value) => String(Math.floor(value) % 60).padStart(2, '0');
  return `${seconds < 0 ? '\u2212' : ''}${Math.floor(whole / 3600)}:${two(whole / 60)}:${
      two(whole)}`;
}

function fixed(value) {
  if (Math.abs(value) >= 1000) return format(value);
  return (Math.abs(value) < 0.005 ? 0 : Number(value)).toFixed(2).replace('-', '\u2212');
}

// Text in a drawing, cut to `room` characters with the whole as its tip.
function label(x, y, words, {kind = '', anchor = 'start', room = Infinity} = {}) {
  const letters = [...words];
  const cut = letters.length > room;
  return svg(
      'text', {x, y, 'class': kind, 'text-anchor': anchor},
      cut ? [`${letters.slice(0, room - 1).join('')}\u2026`, svg('title', {}, words)] : words);
}

// A line is {colour, dashes, points: [[x, y]]}. `axis` is {ticks, share, write, name}.
function timeChart(lines, axis, {width, height, covering = []}) {
  const [left, right, top, bottom] = [46, width - 24, 10, height - 38];
  const ys = scale([...covering, ...lines.flatMap((line) => line.points.map((point) => point[1]))]);
  const x = (value) => left + (right - left) * axis.share(value);
  const y = (value) => bottom - (bottom - top) * ys.share(value);
  const level = (tick) =>
      [svg('path', {class: tick === 0 ? 'guide' : 'grid', d: `M${left} ${y(tick)}H${right}`}),
       label(left - 8, y(tick) + 4, format(tick), {anchor: 'end'})];
  const draw = (line) => {
    const [lastX, lastY] = line.points[line.points.length - 1];
    const points = line.points.map((point) => `${x(point[0])},${y(point[1])}`).join(' ');
    return [
      svg('polyline', {points, ...stroke(line, 2)}),
      svg('circle', {cx: x(lastX), cy: y(lastY), r: 3.5, fill: line.colour}),
    ];
  };
  return svg(
      'svg', {'viewBox': `0 0 ${width} ${height}`, 'role': 'img', 'aria-label': axis.name},
      ys.ticks.map(level),
      axis.ticks.map((tick) => label(x(tick), bottom + 17, axis.write(tick), {anchor: 'middle'})),
      label((left + right) / 2, height - 3, axis.name, {anchor: 'middle', kind: 'small'}),
      lines.filter((line) => line.points.length > 0).map(draw));
}

function actionName({action, target}) {
  return target === undefined ? action : `${action} ${target}`;
}

function optionName({action, resources}) {
  return action ? actionName(action) : `idle (${resources.join(', ')})`;
}

function optionAndStep(option) {
  return optionName(option) + (option.step ? ` \u203a ${option.step.action}` : '');
}

function isChosen(option) {
  return option.verdict === 'VERDICT_CHOSEN';
}
