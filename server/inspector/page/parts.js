// What the inspector's views share: asking the server, and small pieces of a page.
/* global html, svg, format, scale, stroke, authorization, askForToken */
/* exported ask, watch, put, card, notice, chip, dot, meter, picker, npcLink, clock, fixed, label,
   timeChart, optionName, optionAndStep, isChosen, more */
'use strict';

const POLL_MS = 500;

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

// Calls `show` with each answer that differs from the one before. A costly answer is asked for less
// often, and a hidden page asks for nothing. Returns a function that pauses or resumes.
function watch(path, parameters, show) {
  let paused = false;
  let last = null;
  const take = (answer) => {
    if (paused) return;
    if (answer.status === 0) {
      showLink('gone', 'The server does not answer. Trying again\u2026');
    } else if (answer.status === 429) {
      showLink('', 'The inspector is busy');
    } else {
      showLink('live', 'Live');
      if (answer.text !== last) show(answer);
      last = answer.text;
    }
  };
  const poll = async () => {
    const began = performance.now();
    if (!paused && (!document.hidden || last === null)) {
      const answer = await ask(path, parameters);
      if (answer.refused) return showLink('', '');
      take(answer);
    }
    setTimeout(poll, Math.min(10000, Math.max(POLL_MS, 3 * (performance.now() - began))));
  };
  poll();
  return (pause) => {
    paused = pause;
    showLink('', pause ? 'Paused' : 'Resuming');
  };
}

function put(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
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

function npcLink(id) {
  return html('a', {href: `?${new URLSearchParams({npc: id})}`}, id);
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

function optionName({action, resources}) {
  if (!action) return `idle ${resources.join(', ')}`;
  return action.target === undefined ? action.action : `${action.action} #${action.target}`;
}

function optionAndStep(option) {
  return optionName(option) + (option.step ? ` \u203a ${option.step.action}` : '');
}

function isChosen(option) {
  return option.verdict === 'VERDICT_CHOSEN';
}
