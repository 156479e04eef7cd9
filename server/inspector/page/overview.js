// The first page: each archetype's learning curves, and the search for a brain.
/* global html, colour, format, scale, swatch, table, ask, watch, put, card, notice, chip, dot,
   meter, picker, npcLink, clock, fixed, timeChart */
/* exported showOverview */
'use strict';

const CURVE_STEPS = 32;
const CONTROL_STYLE = {
  colour: 'var(--c8)',
  dashes: '5 4'
};

// Turns running totals of [hours played, the group's minutes, its reward] into rates. A stretch
// that is much shorter than the others would be mostly noise, so it joins the one before.
function rewardRates(totals) {
  if (totals.length < 2) return [];
  const end = totals[totals.length - 1];
  const step = (end[0] - totals[0][0]) / CURVE_STEPS;
  const edges = [totals[0]];
  for (const total of totals) {
    const apart = Math.min(total[0] - edges[edges.length - 1][0], end[0] - total[0]);
    if (apart >= step && total !== end) edges.push(total);
  }
  edges.push(end);
  return edges.slice(1).flatMap(([hours, minutes, reward], i) => {
    const played = minutes - edges[i][1];
    return played > 0 ? [[hours, (reward - edges[i][2]) / played]] : [];
  });
}

function motivationCurve(motivation, position, hours) {
  const [times, unit] = hours < 2 ? [60, 'minutes'] : [1, 'hours'];
  const groups = [
    {name: 'learning', colour: colour(position), ...motivation.learning},
    {name: 'control', ...CONTROL_STYLE, ...motivation.control},
  ].map((group) => ({...group, points: rewardRates(group.totals)}));
  const lines = groups.filter((group) => group.points.length > 0).map((group) => {
    return {...group, points: group.points.map(([at, rate]) => [at * times, rate])};
  });
  const axis = {
    ...scale([hours * times], true),
    write: format,
    name: `game ${unit} played, all NPCs together`,
  };
  axis.ticks = axis.ticks.filter((tick) => axis.share(tick) <= 1);
  const latest = (line) => html(
      'span', {class: 'faint'}, swatch(line), `${line.name} `,
      html('b', {}, format(line.points[line.points.length - 1][1])));
  const level = (line) => html(
      'div', {class: 'level'}, lines.length > 1 ? `level, ${line.name}` : 'level',
      meter(line.level, line.colour), `${fixed(line.level)} \u00b7 ${format(line.rules)} rules`);
  return html(
      'div', {},
      html(
          'div', {class: 'heading'}, html('h3', {}, dot(colour(position)), motivation.name),
          lines.map(latest)),
      timeChart(lines, axis, {width: 410, height: 210}), lines.map(level));
}

function archetypeCard({name, hours, motivations}) {
  if (hours === 0) return card(name, [], 'No NPC of this archetype has played since the start.');
  const controlled = motivations.some(({control}) => rewardRates(control.totals).length > 0);
  return card(
      name, chip(controlled ? 'learning against control' : 'no control group'),
      'Reward per game minute: higher is better. A level runs from 0, satisfied, to 1.',
      html('div', {class: 'curves'}, motivations.map((one, i) => motivationCurve(one, i, hours))));
}

function brainRow(brain) {
  if (brain.error)
    return [npcLink(brain.id), '', '', '', html('span', {class: 'bad'}, brain.error)];
  return [
    npcLink(brain.id),
    brain.archetype,
    format(brain.ruleCount),
    brain.lastTime === undefined ? 'no frame yet' : clock(brain.lastTime),
    brain.attached ? chip('in play', 'on') : chip(brain.resident ? 'in memory' : 'stored'),
  ];
}

function brainSearch(query) {
  const results = html('div', {id: 'brains'});
  let tokens = [''];  // Of the pages up to the one shown.
  let nextToken = '';
  let asked = 0;
  let shown = '';

  const load = async () => {
    const mine = ++asked;
    const filter = {prefix: prefix.value, archetype: archetype.value()};
    const {status, text, body} =
        await ask('brains', {...filter, page_token: tokens[tokens.length - 1]});
    if (mine !== asked) return;
    if (status === 0 || status === 429) {
      setTimeout(() => mine === asked && load(), 1000);
      return;
    }
    nextToken = body.nextPageToken || '';
    next.disabled = !nextToken;
    previous.disabled = tokens.length === 1;
    const state = JSON.stringify([filter, text]);
    if (state === shown) return;
    shown = state;
    if (status !== 200) {
      put(results, notice('The search failed', body.error));
    } else if (body.brains.length > 0) {
      const columns = [
        ['Id'], ['Archetype'], ['Rules', 'number'], ['Last frame', 'number'], ['State', 'gauge']
      ];
      put(results, table(columns, body.brains.map(brainRow)));
    } else if (filter.prefix || filter.archetype) {
      put(results, notice('No brain matches', 'Open a member of a shared brain by its whole id.'));
    } else {
      put(results, notice('No brains yet', 'A brain appears when a game first names an NPC.'));
    }
  };
  const turn = (pages) => {
    tokens = pages;
    next.disabled = previous.disabled = true;
    load();
  };
  const restart = () => {
    const filter = new URLSearchParams({prefix: prefix.value, archetype: archetype.value()});
    history.replaceState(null, '', `?${filter}`);
    turn(['']);
  };
  const prefix = html('input', {
    'type': 'search',
    'aria-label': 'Id starts with',
    'placeholder': 'Id starts with\u2026',
    'value': query.get('prefix') || '',
    'input': restart,
  });
  const archetype = picker('Archetype', restart);
  const previous = html('button', {click: () => turn(tokens.slice(0, -1))}, 'Previous');
  const next = html('button', {click: () => turn([...tokens, nextToken])}, 'Next');
  let loaded = -Infinity;
  return {
    element: card(
        'Brains', [prefix, archetype.element, previous, next], 'Open one to watch it think.',
        results),
    // `urgent` if brains have come since the last call.
    refresh(names, urgent) {
      archetype.offer(
          [['', 'all'], ...names.map((name) => [name, name])],
          archetype.value() || (asked === 0 && query.get('archetype')));
      // Redrawing would take the keyboard's place in the list.
      if (results.contains(document.activeElement)) return;
      if (!urgent && performance.now() - loaded < 5000) return;
      loaded = performance.now();
      load();
    },
  };
}

function showOverview(main, query) {
  const tiles = html('div', {class: 'tiles'});
  const curves = html('div');
  const search = brainSearch(query);
  const tile = (count, name) => html(
      'section', {}, html('b', {}, count.toLocaleString('en')),
      html('span', {class: 'faint'}, name));
  let hadBrains = false;
  put(main, html('h1', {}, 'Overview'), tiles, curves, search.element);
  watch('overview', {}, ({body: {brains, archetypes}}) => {
    put(tiles, tile(brains.attached, 'brains in play'), tile(brains.resident, 'brains in memory'),
        tile(brains.created, 'brains made since the start'), tile(archetypes.length, 'archetypes'));
    put(curves, [...archetypes].sort((a, b) => (b.hours > 0) - (a.hours > 0)).map(archetypeCard));
    search.refresh(archetypes.map(({name}) => name), !hadBrains && brains.resident > 0);
    hadBrains = brains.resident > 0;
  });
}
