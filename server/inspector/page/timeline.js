// An NPC's logged decisions as a lane for each action, to scrub through.
/* global html, svg, colour, scale, put, card, clock, label, actionName */
/* exported timelineCard */
'use strict';

const TIMELINE = {
  width: 1280,
  left: 170,
  right: 1250,
  lane: 22,
  fewestLanes: 3
};

// Each action's stretches, by its name: {action, from, to, priority, sequence}.
function stretches(decisions, end) {
  const lanes = new Map();
  decisions.forEach(({explanation: {time}, reply, origins}, i) => {
    const to = i + 1 < decisions.length ? decisions[i + 1].explanation.time : end;
    reply.actions.forEach((action, a) => {
      const name = [origins[a].sequence, action.action].filter(Boolean).join(' \u203a ');
      if (!lanes.has(name)) lanes.set(name, []);
      const last = lanes.get(name).slice(-1)[0];
      if (last && !action.started && last.to === time) {
        last.to = to;
      } else {
        lanes.get(name).push({action, from: time, to, ...origins[a]});
      }
    });
  });
  return lanes;
}

// Calls `choose` with the number of a decision, and `shift` with -1 or 1 for more than are loaded.
function timelineCard(choose, shift) {
  const plot = html('div', {id: 'timeline'});
  const lanes = [];  // They only grow, so that the page holds still.
  let decisions = [];
  let position = 0;
  let timeAt = () => 0;
  const move = (to) => decisions[to] ? choose(decisions[to].number) : shift(to < 0 ? -1 : 1);
  const slider = html('input', {
    'type': 'range',
    'aria-label': 'Decision',
    'input': () => move(Number(slider.value)),
  });
  plot.addEventListener('click', (event) => {
    const box = plot.getBoundingClientRect();
    const time = timeAt((event.clientX - box.left) * TIMELINE.width / box.width);
    move(Math.max(0, decisions.filter((one) => one.explanation.time <= time).length - 1));
  });

  const draw = () => {
    const {width, left, right, lane, fewestLanes} = TIMELINE;
    const start = decisions[0].explanation.time;
    const length = Math.max(10, 1.02 * (decisions[decisions.length - 1].explanation.time - start));
    const x = (time) => left + (right - left) * (time - start) / length;
    timeAt = (at) => start + (at - left) * length / (right - left);
    const found = stretches(decisions, start + length);
    lanes.push(...[...found.keys()].filter((name) => !lanes.includes(name)).sort());
    const bottom = lane * Math.max(fewestLanes, lanes.length);
    const bar = ({action, from, to, priority}, row) => {
      const words =
          [priority !== 0 && `P${priority}`, action.target].filter(Boolean).join(' \u00b7 ');
      const room = x(to) - x(from);
      return [
        svg('rect', {
          x: x(from),
          y: row * lane + 3,
          width: Math.max(1, room - 1),
          height: 16,
          rx: 3,
          fill: colour(row)
        },
            svg('title', {}, `${actionName(action)}, priority ${priority}, from ${clock(from)}`)),
        words && room > 7 * words.length + 6 &&
            label(x(from) + 4, row * lane + 15, words, {kind: 'small inside'}),
      ];
    };
    const rule = (kind, time) => svg('path', {class: kind, d: `M${x(time)} 0V${bottom}`});
    return svg(
        'svg', {
          'viewBox': `0 0 ${width} ${bottom + 20}`,
          'role': 'img',
          'aria-label': 'Actions over game time'
        },
        scale([length], true)
            .ticks.filter((tick) => tick <= length)
            .map(
                (tick) =>
                    [rule('grid', start + tick),
                     label(x(start + tick), bottom + 15, clock(start + tick), {anchor: 'middle'})]),
        lanes.map(
            (name, row) =>
                [label(
                     left - 10, row * lane + 15, name, {kind: 'ink lane', anchor: 'end', room: 24}),
                 (found.get(name) || []).map((one) => bar(one, row))]),
        decisions.filter((one) => one.died)
            .map(({
                   explanation: {time}
                 }) => [rule('death', time), label(x(time) + 4, 14, 'died', {kind: 'halo'})]),
        rule('cursor', decisions[position].explanation.time));
  };

  const element = card(
      'Timeline',
      [
        slider, html('button', {click: () => move(position - 1)}, 'Earlier'),
        html('button', {click: () => move(position + 1)}, 'Later')
      ],
      'Drag or click to see a decision as it was made. A bar shows its priority and its target.',
      plot);
  element.hidden = true;
  return {
    element,
    // `number` is that of the decision on the page; null for the latest.
    show(found, number) {
      // The game's clock may have started again. Only the run with that decision is drawn.
      const at = number === null ? -1 : found.findIndex((one) => one.number === number);
      const fallsAt = (i) => found[i].explanation.time < found[i - 1].explanation.time;
      let first = at < 0 ? found.length - 1 : at;
      let end = first + 1;
      while (first > 0 && !fallsAt(first)) --first;
      while (end < found.length && !fallsAt(end)) ++end;
      decisions = found.slice(first, end);
      element.hidden = decisions.length === 0;
      if (element.hidden) return;
      position = at < 0 ? decisions.length - 1 : at - first;
      slider.max = decisions.length - 1;
      slider.value = position;
      put(plot, draw());
    },
  };
}
