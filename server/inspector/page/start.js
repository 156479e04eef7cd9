// The address picks the view, so that every view can be shared and bookmarked.
/* global showNpc, showOverview */
'use strict';

{
  const query = new URLSearchParams(location.search);
  const main = document.querySelector('main');
  if (query.has('npc')) {
    showNpc(main, query.get('npc'));
  } else {
    showOverview(main, query);
  }
}
