// An archetype's learning curves, and whether they have got better.
/* global html, colour, format, scale, swatch, card, chip, dot, timeChart, archetypeLink */
/* exported curvesCard */
'use strict';

const CURVE_STEPS = 32;
const CONTROL_STYLE = {
  colour: 'var(--c8)',
  dashes: '5 4'
};

// Turns running totals of [hours played, the group's minutes, its reward or summed need] into
// rates. A stretch that is much shorter than the others would be mostly noise, so it joins the one
// before.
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

// Compares the first and the last quarter of the curve. A difference counts if it is more than
// twice what their own ups and downs would give.
function trend(points, need) {
  const quarter = Math.floor(points.length / 4);
  if (quarter < 3) return html('span', {class: 'faint'}, 'Too early to say whether it gets better');
  const [before, now] = [points.slice(0, quarter), points.slice(-quarter)].map((part) => {
    const mean = part.reduce((sum, [, value]) => sum + value, 0) / quarter;
    const squares = part.reduce((sum, [, value]) => sum + (value - mean) ** 2, 0);
    return {mean, variance: squares / (quarter - 1) / quarter};
  });
  const gain = (now.mean - before.mean) * (need ? -1 : 1);
  const clear = Math.abs(gain) > 2 * Math.sqrt(before.variance + now.variance) + 1e-9;
  const [kind, words] = !clear ? ['faint', 'About as'] :
      gain > 0                 ? ['good', 'Better than'] :
                                 ['bad', 'Worse than'];
  return html(
      'span', {class: kind},
      `${words} in the first quarter: ${format(before.mean)} then, ${format(now.mean)} now`);
}

function motivationCurve(motivation, position, hours) {
  const [times, unit] = hours < 2 ? [60, 'minutes'] : [1, 'hours'];
  const groups = [
    {name: 'learning', colour: colour(position), ...motivation.learning},
    {name: 'control', ...CONTROL_STYLE, ...motivation.control},
  ].map((group) => {
    return {...group, points: rewardRates(group.totals).map(([at, rate]) => [at * times, rate])};
  });
  const lines = groups.filter((group) => group.points.length > 0);
  const axis = {
    ...scale([hours * times], true),
    write: format,
    name: `game ${unit} played, all NPCs together`,
  };
  axis.ticks = axis.ticks.filter((tick) => axis.share(tick) <= 1);
  const latest = (line) => html(
      'span', {class: 'faint'}, swatch(line), `${line.name} `,
      html('b', {}, format(line.points[line.points.length - 1][1])));
  return html(
      'div', {},
      html(
          'div', {class: 'heading'}, html('h3', {}, dot(colour(position)), motivation.name),
          lines.map(latest)),
      html(
          'div', {class: 'faint small'},
          motivation.need ? 'The need, from 0 to 1: lower is better' :
                            'Reward in a game minute: higher is better',
          ` \u00b7 ${format(Math.round(motivation.learning.rules))} rules`),
      timeChart(lines, axis, {width: 410, height: 210, covering: motivation.need ? [1] : []}),
      html('div', {class: 'trend'}, trend(groups[0].points, motivation.need)));
}

function curvesCard({name, hours, motivations}, title = archetypeLink(name)) {
  if (hours === 0) return card(title, [], 'No NPC of this archetype has played since the start.');
  const controlled = motivations.some(({control}) => rewardRates(control.totals).length > 0);
  return card(
      title, chip(controlled ? 'learning against control' : 'no control group'), '',
      html('div', {class: 'curves'}, motivations.map((one, i) => motivationCurve(one, i, hours))));
}
