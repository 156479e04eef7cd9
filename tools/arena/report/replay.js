// A few minutes of a match from above.
/* global html, svg, colour, choices */
/* exported replayPlayer */
'use strict';

const SPEEDS = [1, 2, 4, 8];
const LONGEST_STRIDE = 4;  // In cells. An actor who moves further between shots has respawned.

function drawMap(rows) {
  const cells = (symbols) =>
      rows.flatMap(
              (row, y) => [...row].map(
                  (symbol, x) => symbols.includes(symbol) ? `M${x - 0.5} ${y - 0.5}h1v1h-1z` : ''))
          .join('');
  return [
    ['aA', colour(0), 0.12],
    ['bB', colour(1), 0.12],
    ['A', colour(0), 0.45],
    ['B', colour(1), 0.45],
    ['#', 'var(--wall)', 1],
  ].map(([symbols, fill, opacity]) => svg('path', {d: cells(symbols), fill, opacity}));
}

// The actors of `shot`, `share` of the way to where they are in `next`.
function actorsBetween(shot, next, share) {
  const team = shot.actors.length / 2;
  return shot.actors.map(([x, y, health, , , actions], i) => {
    // What an actor has just chosen to aim at shows in the next shot.
    const [toX, toY, toHealth, aimsAt, shooting] = next.actors[i];
    const moved = toHealth > 0 && Math.hypot(toX - x, toY - y) <= LONGEST_STRIDE ? share : 0;
    return {
      x: x + (toX - x) * moved,
      y: y + (toY - y) * moved,
      health,
      aimsAt,
      shooting,
      actions,
      side: i < team ? 0 : 1,
      number: i % team + 1,
      carrying: shot.flags.some((flag) => flag[2] === i),
    };
  });
}

function drawGaze(actor, actors) {
  const target = actors[actor.aimsAt];
  return target && actor.health > 0 && target.health > 0 && svg('path', {
           'd': `M${actor.x} ${actor.y}L${target.x} ${target.y}`,
           // Apart, so that both lines of a duel show.
           'transform': actor.side === 0 ? 'translate(-0.07 -0.13)' : 'translate(0.07 0.13)',
           'stroke': colour(actor.side),
           'stroke-width': actor.shooting ? 0.14 : 0.06,
           'stroke-dasharray': actor.shooting ? 'none' : '0.15 0.2',
         });
}

function drawActor(actor) {
  const gauge = (share, fill) =>
      svg('rect', {x: -0.55, y: 0.65, width: 1.1 * share, height: 0.18, fill});
  return svg(
      'g', {
        class: 'actor',
        transform: `translate(${actor.x} ${actor.y})`,
        opacity: actor.health > 0 ? 1 : 0.25
      },
      svg('circle', {r: 0.55, fill: colour(actor.side)}), svg('text', {y: 0.25}, actor.number),
      gauge(1, 'var(--wall)'),
      gauge(actor.health / 100, actor.health < 35 ? 'var(--bad)' : 'var(--good)'));
}

function drawFlag([x, y, carrier], side, actors) {
  const at = actors[carrier] ? {x: actors[carrier].x + 0.4, y: actors[carrier].y - 0.6} : {x, y};
  return svg('path', {
    'd': `M${at.x - 0.2} ${at.y + 0.5}v-1.3l1 0.38l-1 0.38`,
    'fill': colour(side),
    'stroke': 'var(--ink)',
    'stroke-width': 0.08,
  });
}

function drawMedkit([x, y]) {
  return svg('path', {
    'd': `M${x - 0.35} ${y}h0.7M${x} ${y - 0.35}v0.7`,
    'stroke': 'var(--good)',
    'stroke-width': 0.24
  });
}

function squad(actors, side, actionNames) {
  const row = (actor) => html(
      'tr', {},
      html(
          'td', {style: `color: ${colour(side)}`},
          `${side === 0 ? 'Bot' : 'Opponent'} ${actor.number}`),
      html('td', {class: 'number'}, actor.health > 0 ? actor.health : 'dead'),
      html(
          'td', {}, actor.carrying && html('b', {}, 'has the flag; '),
          actor.actions.map((action) => actionNames[action]).join(', ')));
  return html('table', {class: 'squad'}, actors.filter((actor) => actor.side === side).map(row));
}

function clock(seconds) {
  const pair = (value) => String(Math.floor(value) % 60).padStart(2, '0');
  return `${Math.floor(seconds / 3600)}:${pair(seconds / 60)}:${pair(seconds)}`;
}

function replayPlayer({map, replays, actions}) {
  const scene = svg('g');
  const squads = html('div', {class: 'columns'});
  const status = html('span', {class: 'clock'});
  const button = html('button', {class: 'play', click: () => play(!playing)}, 'Play');
  const slider =
      html('input', {'type': 'range', 'step': 'any', 'aria-label': 'Game time', 'input': draw});
  let shots;
  let speed;
  let playing = false;
  let request;

  function draw() {
    const time = slider.valueAsNumber;
    const later = shots.findIndex((one) => one.time > time);
    const next = shots[later < 0 ? shots.length - 1 : later];
    const shot = later > 0 ? shots[later - 1] : next;
    const actors =
        actorsBetween(shot, next, shot === next ? 0 : (time - shot.time) / (next.time - shot.time));
    scene.replaceChildren(
        svg('g', {}, shot.medkits.map(drawMedkit), actors.map((actor) => drawGaze(actor, actors)),
            actors.map(drawActor), shot.flags.map((flag, side) => drawFlag(flag, side, actors))));
    squads.replaceChildren(squad(actors, 0, actions), squad(actors, 1, actions));
    const scores = shot.scores.map((score, side) => score - shots[0].scores[side]);
    status.textContent = `${clock(time)} \u00b7 ${scores.join(' : ')} in this clip`;
  }

  function atEnd() {
    return slider.valueAsNumber >= slider.max - 1e-6;
  }

  function advance(before) {
    request = requestAnimationFrame((now) => {
      slider.valueAsNumber += speed * Math.min(now - (before || now), 250) / 1000;
      draw();
      if (atEnd() || !slider.isConnected) {
        play(false);
      } else {
        advance(now);
      }
    });
  }

  function play(wanted) {
    playing = wanted;
    button.textContent = playing ? 'Pause' : 'Play';
    cancelAnimationFrame(request);
    if (!playing) return;
    if (atEnd()) slider.value = slider.min;
    advance();
  }

  function load(index) {
    shots = replays[index].shots;
    slider.min = shots[0].time;
    slider.max = shots[shots.length - 1].time;
    slider.value = slider.min;
    draw();
  }

  return [
    svg('svg', {class: 'replay', viewBox: `-0.5 -0.5 ${map[0].length} ${map.length}`}, drawMap(map),
        scene),
    html(
        'div', {class: 'row'},
        choices(replays.map((replay) => replay.name), load, replays.length - 1), button, slider,
        status, choices(SPEEDS.map((times) => `${times}\u00d7`), (i) => speed = SPEEDS[i], 1)),
    squads,
  ];
}
