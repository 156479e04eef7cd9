// The first page: each archetype's learning curves, and the list of brains.
/* global html, format, table, watch, put, card, notice, chip, picker, npcLink, clock, curvesCard */
/* exported showOverview */
'use strict';

const LIST_MS = 1500;

function brainRow(brain) {
  if (brain.error)
    return [npcLink(brain.id), '', '', '', html('span', {class: 'bad'}, brain.error)];
  return [
    npcLink(brain.id),
    brain.archetype,
    format(brain.ruleCount),
    brain.lastTime === undefined ? 'no frame yet' : clock(brain.lastTime),
    brain.attached || brain.members > 0 ?
        chip(brain.members > 0 ? `members: ${format(brain.members)}` : 'in play', 'on') :
                                 chip(brain.resident ? 'in memory' : 'stored'),
  ];
}

function brainList(query) {
  const results = html('div', {id: 'brains'});
  let tokens = ['', ...query.getAll('page')];  // Of the pages up to the one shown.
  let nextToken = '';
  let chosen = query.get('archetype') || '';

  const show = ({status, body}) => {
    nextToken = body.nextPageToken || '';
    next.disabled = !nextToken;
    previous.disabled = tokens.length === 1;
    if (status !== 200) {
      put(results, notice('The search failed', body.error));
    } else if (body.brains.length > 0) {
      const columns = [
        ['Id'], ['Archetype'], ['Rules', 'number'], ['Last frame', 'number'], ['State', 'gauge']
      ];
      put(results, table(columns, body.brains.map(brainRow)));
    } else if (prefix.value || chosen || tokens.length > 1) {
      const wider =
          new URLSearchParams({view: 'decisions', idPart: prefix.value, archetype: chosen});
      put(results,
          notice(
              'No brain matches', 'This list goes by the start of an id, and minds its case. ',
              html('a', {href: `?${wider}`}, 'Search recent decisions'),
              ' for any part of one, in any case, members and the dead included.'));
    } else {
      put(results, notice('No brains yet', 'A brain appears when a game first names an NPC.'));
    }
  };
  // The address has the page too, so that Back returns to it.
  const turn = (pages) => {
    tokens = pages;
    const address = new URLSearchParams({prefix: prefix.value, archetype: chosen});
    for (const token of tokens.slice(1)) address.append('page', token);
    history.replaceState(null, '', `?${address}`);
    next.disabled = previous.disabled = true;
    reload();
  };
  const prefix = html('input', {
    'type': 'search',
    'aria-label': 'Id starts with, in the same case',
    'placeholder': 'Id starts with (same case)\u2026',
    'value': query.get('prefix') || '',
    'input': () => turn(['']),
  });
  const archetype = picker('Archetype', () => {
    chosen = archetype.value();
    turn(['']);
  });
  const previous = html('button', {click: () => turn(tokens.slice(0, -1))}, 'Previous');
  const next = html('button', {click: () => turn([...tokens, nextToken])}, 'Next');
  const reload = watch(
      'brains',
      () => ({prefix: prefix.value, archetype: chosen, page_token: tokens[tokens.length - 1]}),
      show, LIST_MS);
  return {
    element: card(
        'Brains', [prefix, archetype.element, previous, next], 'Open one to watch it think.',
        results),
    offer: (names) => archetype.offer([['', 'all'], ...names.map((name) => [name, name])], chosen),
  };
}

function showOverview(main, query) {
  const tiles = html('div', {class: 'tiles'});
  const curves = html('div');
  const list = brainList(query);
  const tile = (count, name) => html(
      'section', {}, html('b', {}, count.toLocaleString('en')),
      html('span', {class: 'faint'}, name));
  put(main, html('h1', {}, 'Overview'), tiles, curves, list.element);
  watch('overview', () => ({}), ({body: {brains, archetypes}}) => {
    put(tiles, tile(brains.attached, 'brains in play'), tile(brains.resident, 'brains in memory'),
        tile(brains.created, 'brains made since the start'), tile(archetypes.length, 'archetypes'));
    const played = [...archetypes].sort((a, b) => (b.hours > 0) - (a.hours > 0));
    put(curves, played.map((one) => curvesCard(one)));
    list.offer(archetypes.map(({name}) => name));
  });
}
