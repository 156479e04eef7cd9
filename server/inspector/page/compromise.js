// Level III in detail: the Pareto front, the Executable Intensities, and what was masked.
/* global html, svg, format, scale, table, chip, more, fixed, label, optionName, optionAndStep,
   isChosen */
/* exported drawFront, intensityTable, maskedTable */
'use strict';

const MOST_POINTS = 300;
const MOST_CANDIDATES = 12;
const MOST_MASKED = 12;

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
  if (points.length === 0) return html('p', {}, 'There was no candidate.');
  if (flat) points = points.slice(0, MOST_CANDIDATES);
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
  const taken = [];
  const name = (point) => {
    const words = optionName(point.option);
    const length = 7 * Math.min(words.length, 24);
    const start =
        x(point.across) - 11 - length < left ? x(point.across) + 11 : x(point.across) - 11 - length;
    const free = (at) => taken.every(
        (other) => Math.abs(other.at - at) >= 13 || start > other.start + other.length ||
            other.start > start + length);
    const at =
        (isChosen(point.option) ? [4, 18, 32] : [4]).map((down) => y(point.up) + down).find(free);
    if (at === undefined) return null;
    taken.push({start, length, at});
    const before = start < x(point.across);
    return label(before ? start + length : start, at, words, {
      kind: isChosen(point.option) ? 'halo won' : 'halo',
      anchor: before ? 'end' : 'start',
      room: 24
    });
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
          .slice(0, MOST_CANDIDATES)
          .map(name));
}

function intensityTable({options, omittedOptions}) {
  const candidates = options.filter((option) => option.compromise);
  if (candidates.length === 0) return html('p', {}, 'There was no candidate.');
  const shown = candidates.filter((option, i) => i < MOST_CANDIDATES || isChosen(option));
  const signed = (value) => value === 0 ? html('span', {class: 'faint'}, '\u00b7') :
                                          `${value >= 0.005 ? '+' : ''}${fixed(value)}`;
  const outcome = (option) => {
    if (isChosen(option)) {
      return chip(option.committed ? 'committed' : option.midway ? 'midway' : 'chosen', 'on');
    }
    const winner = options[option.outbidBy];
    const outranked = winner && !winner.committed && winner.priority > option.priority;
    const title = winner ? `Lost to ${optionName(winner)}` : '';
    return html('span', {class: 'faint', title}, outranked ? 'outranked' : 'outbid');
  };
  const ranked = shown.some((option) => option.priority);
  const figures = ['Distance', 'Authored', 'Running', 'EI', 'Noise', 'Total'];
  if (ranked) figures.unshift('Priority');
  const drawn = table(
      [['Candidate'], ...figures.map((name) => [name, 'number']), ['Outcome']],
      shown.map((option) => {
        const {distance, authoredBonus, runningBonus, executableIntensity, noise, total} =
            option.compromise;
        return [
          optionAndStep(option), ...(ranked ? [String(option.priority)] : []), fixed(distance),
          signed(-authoredBonus), signed(-runningBonus), fixed(executableIntensity), signed(noise),
          html('b', {}, fixed(total)), outcome(option)
        ];
      }));
  shown.forEach((option, i) => drawn.rows[i + 1].classList.toggle('lit', isChosen(option)));
  return [
    drawn, more(candidates.length - shown.length, 'candidates'),
    more(omittedOptions, 'options that the server left out')
  ];
}

function maskReason({verdict, never, unmet, step}) {
  if (verdict === 'VERDICT_UNAVAILABLE') return 'The game says that it is unavailable';
  if (verdict === 'VERDICT_COOLDOWN') {
    return `Its cooldown${step ? ', or a step\u2019s,' : ''} has not ended`;
  }
  if (verdict === 'VERDICT_OUTSIDE_RULES') return 'No authored rule matched';
  if (verdict === 'VERDICT_REQUIRES') return `It requires that ${unmet}`;
  if (verdict === 'VERDICT_BACKOFF')
    return 'It is backing off after a refusal, a timeout or a blocked step';
  if (verdict === 'VERDICT_FIRST_STEP') return `Its first step, ${step.action}, cannot start`;
  if (verdict === 'VERDICT_UNPROPOSED') return 'No rule matched';
  if (!never) return 'A never clause holds';
  const unsent = never.neverSent.length > 0 ? ` (never sent: ${never.neverSent.join(', ')})` : '';
  return `Never when ${never.when}${unsent}`;
}

function maskedTable({options}) {
  const steps = options.filter((one) => isChosen(one) && one.step).map(({step}) => optionName({
                                                                         action: step
                                                                       }));
  const byReason = new Map();
  for (const option of options.filter((one) => !one.compromise)) {
    const reason = steps.includes(optionName(option)) ? 'It runs as a step, not by itself' :
                                                        maskReason(option);
    if (!byReason.has(reason)) byReason.set(reason, []);
    byReason.get(reason).push(option);
  }
  if (byReason.size === 0) return html('p', {}, 'Nothing was masked.');
  const row = ([reason, masked]) =>
      [reason,
       html(
           'div', {class: 'chips'},
           masked.slice(0, MOST_MASKED).map((one) => chip(optionName(one))),
           masked.length > MOST_MASKED && chip(`and ${format(masked.length - MOST_MASKED)} more`)),
  ];
  return [
    table(
        [['Left out because', 'label'], ['Options']], [...byReason].slice(0, MOST_MASKED).map(row)),
    more(byReason.size - MOST_MASKED, 'reasons'),
  ];
}
