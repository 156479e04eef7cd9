// The address picks the view, so that every view can be shared and bookmarked.
/* global showArchetype, showDecisions, showNpc, showOverview */
'use strict';

{
  const query = new URLSearchParams(location.search);
  const main = document.querySelector('main');
  if (query.has('npc')) {
    showNpc(main, query.get('npc'), query.get('decision'));
  } else if (query.get('view') === 'archetype') {
    showArchetype(main, query.get('name') || '');
  } else if (query.get('view') === 'decisions') {
    showDecisions(main, query);
  } else {
    showOverview(main, query);
  }
}
