// Level III in detail: the Pareto front, the Executable Intensities, and what was masked.
/* global html, svg, format, scale, table, chip, more, fixed, label, optionName, optionAndStep,
   isChosen */
/* exported drawFront, intensityTable, maskedTable */
'use strict';

const MOST_POINTS = 300;
const MOST_NAMED = 12;

// The points that no other beats on both axes, from left to right.
function frontOf(points) {
  const front = [];
  for (const point of [...points].sort((a, b) => b.across - a.across || b.up - a.up)) {
    if (front.length === 0 || point.up > front[0].up) front.unshift(point);
  }
  return front;
}

// `across` and `up` are positions of motivations. If they are the same, there is one axis, and each
// candidate has a line of its own.
function drawFront(explanation, across, up) {
  const flat = across === up;
  const [width, height, left, right, top, bottom] = [490, 350, 52, 478, 8, 308];
  let points = explanation.options.filter((option) => option.compromise)
                   .map((option, i) => ({
                          option,
                          across: option.activationIntensities[across] || 0,
                          up: flat ? -i : option.activationIntensities[up] || 0,
                        }));
  if (points.length === 0) return svg('svg', {viewBox: `0 0 ${width} ${height}`});
  if (flat) points = points.slice(0, MOST_NAMED);
  const zenith = {
    across: explanation.motivations[across].zenith,
    up: flat ? 1 : explanation.motivations[up].zenith,
  };
  const gap = (point) => Math.max(zenith.across - point.across, flat ? 0 : zenith.up - point.up, 0);
  const side = gap(points[0]);

  // Both axes have one scale, so that the square is square.
  const range = (axis, corner) => {
    const values = [zenith[axis], corner, ...points.map((point) => point[axis])];
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return {middle: (low + high) / 2, span: high - low || 1};
  };
  const xs = range('across', zenith.across - side);
  const ys = range('up', flat ? 0 : zenith.up - side);
  const fits = [(right - left - 70) / xs.span, (bottom - top - 56) / ys.span];
  const [unitX, unitY] = flat ? fits : [Math.min(...fits), Math.min(...fits)];
  const x = (value) => (left + right) / 2 + (value - xs.middle) * unitX;
  const y = (value) => (top + bottom) / 2 - (value - ys.middle) * unitY;
  const step = scale([(right - left) / unitX]).ticks[1];
  const ticks = (middle, reach) => {
    const found = [];
    for (let i = Math.ceil((middle - reach) / step);
         i * step <= middle + reach && found.length < 20; ++i) {
      found.push(i * step);
    }
    return found;
  };
  const rule = (tick, d) => svg('path', {class: tick === 0 ? 'guide' : 'grid', d});

  const front = flat ? [] : frontOf(points);
  const drawn = points.filter((point, i) => i < MOST_POINTS || front.includes(point));
  const mark = ({option, ...at}) => {
    const kind = isChosen(option) ? 'lit' : option.compromise.pareto ? 'pareto' : '';
    return svg(
        'circle',
        {class: `point ${kind}`, cx: x(at.across), cy: y(at.up), r: kind === 'lit' ? 7 : 5},
        svg('title', {},
            `${optionName(option)}: ${option.activationIntensities.map(fixed).join(', ')}`));
  };
  // Boxes that no label may cover: every point, the zenith with its name, and the other labels.
  const taken =
      drawn.map((one) => ({x: x(one.across) - 8, y: y(one.up) - 8, width: 16, height: 16}));
  taken.push({x: x(zenith.across) - 22, y: y(zenith.up) - 29, width: 44, height: 42});
  const isFree = (box) => box.x >= left && box.x + box.width <= width && box.y >= 0 &&
      box.y + box.height <= bottom &&
      taken.every(
          (other) => box.x >= other.x + other.width || other.x >= box.x + box.width ||
              box.y >= other.y + other.height || other.y >= box.y + box.height);
  const name = (point) => {
    const words = optionName(point.option);
    const length = 7.5 * Math.min(words.length, 24);
    const [atX, atY] = [x(point.across), y(point.up)];
    const rises = isChosen(point.option) ? [0, 18, -18, 36, -36, 54, 72] : [0];
    const place =
        rises
            .flatMap(
                (down) => [atX - 10 - length, atX + 10].map(
                    (start) => ({x: start, y: atY - 8 + down, width: length, height: 16})))
            .find(isFree);
    if (!place) return null;
    taken.push(place);
    const before = place.x < atX;
    const near = before ? place.x + length : place.x;
    return [
      place.y !== atY - 8 &&
          svg('path', {class: 'guide', d: `M${atX} ${atY}L${near} ${place.y + 8}`}),
      label(near, place.y + 12, words, {
        kind: isChosen(point.option) ? 'named halo won' : 'named halo',
        anchor: before ? 'end' : 'start',
        room: 24
      }),
    ];
  };
  const axisName = (m) => `Activation Intensity for ${explanation.motivations[m].name}`;
  const [zenithX, zenithY] = [x(zenith.across), y(zenith.up)];
  return svg(
      'svg', {
        'class': 'pareto-plot',
        'viewBox': `0 0 ${width} ${height}`,
        'role': 'img',
        'aria-label': 'The Pareto front and the zenith'
      },
      ticks(xs.middle, (right - left) / 2 / unitX)
          .map(
              (tick) =>
                  [rule(tick, `M${x(tick)} ${top}V${bottom}`),
                   label(x(tick), bottom + 16, format(tick), {anchor: 'middle'})]),
      label((left + right) / 2, height - 4, axisName(across), {anchor: 'middle', room: 60}),
      !flat &&
          [
            ticks(ys.middle, (bottom - top) / 2 / unitY)
                .map(
                    (tick) =>
                        [rule(tick, `M${left} ${y(tick)}H${right}`),
                         label(left - 6, y(tick) + 4, format(tick), {anchor: 'end'})]),
            svg('g', {transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)`},
                label(0, 0, axisName(up), {anchor: 'middle', room: 46})),
          ],
      svg('rect', {
        class: 'square',
        x: zenithX - side * unitX,
        y: zenithY,
        width: Math.max(side * unitX, 0.5),
        height: flat ? bottom - zenithY : side * unitY,
      }),
      svg('polyline',
          {class: 'front', points: front.map((one) => `${x(one.across)},${y(one.up)}`).join(' ')}),
      svg('path', {
        class: 'zenith',
        transform: `translate(${zenithX} ${zenithY})`,
        d: 'M0-13 4-4 13 0 4 4 0 13-4 4-13 0-4-4z',
      }),
      label(zenithX, zenithY - 16, 'zenith', {kind: 'halo ink', anchor: 'middle'}),
      [...drawn].reverse().map(mark),
      points.filter((point, i) => flat || i < 4 || isChosen(point.option) || front.includes(point))
          .slice(0, MOST_NAMED)
          .map(name));
}

// Those whose names have every word of `filter` in them, in any case.
function named(options, filter) {
  const words = filter.toLowerCase().split(/\s+/);
  return options.filter(
      (one) => words.every((word) => optionAndStep(one).toLowerCase().includes(word)));
}

function intensityTable({options, omittedOptions}, filter) {
  const shown = named(options.filter((option) => option.compromise), filter);
  if (shown.length === 0)
    return html('p', {}, filter ? 'No candidate has that name.' : 'There was no candidate.');
  const signed = (value) => value === 0 ? html('span', {class: 'faint'}, '\u00b7') :
                                          `${value >= 0.005 ? '+' : ''}${fixed(value)}`;
  const ranked = shown.some((option) => option.priority);
  const figures = ['Distance', 'Authored', 'Running', 'Noise', 'Total'];
  if (ranked) figures.unshift('Priority');
  const drawn = table(
      [['Candidate', 'nowrap'], ...figures.map((name) => [name, 'number']), ['Verdict']],
      shown.map((option) => {
        const {distance, authoredBonus, runningBonus, noise, total} = option.compromise;
        return [
          optionAndStep(option), ...(ranked ? [String(option.priority)] : []), fixed(distance),
          signed(-authoredBonus), signed(-runningBonus), signed(noise), html('b', {}, fixed(total)),
          option.why
        ];
      }));
  shown.forEach((option, i) => drawn.rows[i + 1].classList.toggle('lit', isChosen(option)));
  return [drawn, more(omittedOptions, 'options that the server left out')];
}

function maskedTable({options}, filter) {
  const byReason = new Map();
  for (const option of named(options.filter((one) => !one.compromise), filter)) {
    if (!byReason.has(option.why)) byReason.set(option.why, []);
    byReason.get(option.why).push(chip(optionName(option)));
  }
  if (byReason.size === 0)
    return html('p', {}, filter ? 'None has that name.' : 'Every option was a candidate.');
  return table(
      [['Because', 'label'], ['Options']],
      [...byReason].map(([reason, chips]) => [reason, html('div', {class: 'chips'}, chips)]));
}
