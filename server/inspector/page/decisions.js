// The search through the decision log.
/* global html, table, ask, put, card, notice, chip, npcLink, archetypeLink, clock, actionName */
/* exported showDecisions */
'use strict';

const SEARCH_FIELDS = [
  ['idPart', 'Part of the id, in any case'],
  ['archetype', 'Archetype'],
  ['sharedBrain', 'Shared brain'],
  ['action', 'Action started'],
  ['since', 'From minutes ago', 'number'],
  ['until', 'To minutes ago', 'number'],
  ['fromTime', 'From game second', 'number'],
  ['toTime', 'To game second', 'number'],
];
const MOST_FOUND = 100;

function decisionRow({number, explanation, reply, sharedBrain, died}) {
  const names = (actions) => actions.map(actionName).join(', ');
  return [
    npcLink(reply.id, number, new Date(number / 1000).toLocaleTimeString()),
    npcLink(reply.id),
    archetypeLink(explanation.archetype),
    sharedBrain && npcLink(sharedBrain),
    clock(explanation.time),
    died ? chip('died') : html('b', {}, names(reply.actions.filter((one) => one.started))),
    names(reply.actions.filter((one) => !one.started)),
    names(reply.stopped),
  ];
}

async function showDecisions(main, query) {
  document.title = 'Decisions \u00b7 mhics inspector';
  const field = ([name, words, type = 'search']) => html(
      'label', {}, words, html('input', {name, type, step: 'any', value: query.get(name) || ''}));
  const form = html(
      'form', {class: 'search', action: './'},
      html('input', {type: 'hidden', name: 'view', value: 'decisions'}), SEARCH_FIELDS.map(field),
      html('button', {}, 'Search'));
  const results = html('div', {id: 'decisions'});
  put(main, html('h1', {}, 'Find a decision'),
      card(
          'The decision log', [],
          'Recent decisions of all NPCs, members and the dead included. Names must be exact.', form,
          results));

  const {since, until, ...request} = Object.fromEntries(
      SEARCH_FIELDS.map(([name]) => [name, query.get(name)]).filter(([, value]) => value));
  const ago = (minutes) => String(Math.max(0, Math.round((Date.now() - 60000 * minutes) * 1000)));
  if (since) request.firstNumber = ago(since);
  if (until || query.has('before')) request.lastNumber = query.get('before') || ago(until);
  const {status, body} =
      await ask('decisions', {query: JSON.stringify({...request, brief: true, limit: MOST_FOUND})});
  if (status !== 200) return put(results, notice('The search failed', body.error));
  if (body.decisions.length === 0) {
    return put(results, notice('No kept decision matches', 'The log has only the latest ones.'));
  }
  // Decisions of one frame may have one number, so the next page starts with it again.
  const [oldest, newest] = [body.decisions[0], body.decisions[body.decisions.length - 1]];
  query.set('before', Math.min(oldest.number, newest.number - 1));
  const columns = [
    ['Decision', 'nowrap'], ['NPC'], ['Archetype'], ['Member of'], ['Game time', 'number'],
    ['Started'], ['Kept'], ['Stopped']
  ];
  put(results, table(columns, body.decisions.reverse().map(decisionRow)),
      body.decisions.length === MOST_FOUND &&
          html('p', {}, html('a', {href: `?${query}`}, 'Older')));
}
