// Elements and plots that know nothing of the arena. Strings only ever become text nodes.
/* exported html, svg, colour, format, scale, swatch, legend, choices, table, lineChart, strip,
   stripAxis, bar, ring */
'use strict';

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      element.addEventListener(name, value);
    } else {
      element.setAttribute(name, value);
    }
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// An attribute that is a function listens to the event of its name. Absent children are left out.
function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function colour(index) {
  return `var(--c${index % 9})`;
}

function format(value) {
  const digits =
      Math.abs(value) >= 1000 ? {maximumFractionDigits: 0} : {maximumSignificantDigits: 3};
  return (value + 0).toLocaleString('en', digits).replace('-', '\u2212');
}

// Covers 0 and all `values`, up to round numbers unless `exact`. `share` places a value in 0 to 1.
function scale(values, exact = false) {
  let low = values.reduce((a, b) => Math.min(a, b), 0);
  let high = values.reduce((a, b) => Math.max(a, b), 0);
  if (low === high) high = 1;
  const rough = (high - low) / 6;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((times) => times * unit >= rough * 0.999);
  if (!exact) {
    low = Math.floor(low / step) * step;
    high = Math.ceil(high / step) * step;
  }
  const ticks = [];
  for (let i = Math.round(low / step); i <= high / step + 1e-6; ++i) ticks.push(i * step);
  return {ticks, share: (value) => (value - low) / (high - low)};
}

// A style is {colour, dashes}.
function stroke(style, width) {
  return {
    'fill': 'none',
    'stroke': style.colour,
    'stroke-width': width,
    'stroke-dasharray': style.dashes || 'none',
    'stroke-linejoin': 'round',
  };
}

function swatch(style) {
  return svg(
      'svg', {class: 'key'}, svg('path', {d: 'M0 5H24', ...stroke(style, style.width || 3)}));
}

function legend(entries) {
  return html('div', {class: 'row'}, entries.map((one) => html('span', {}, swatch(one), one.name)));
}

// Buttons of which one is pressed. Calls `choose` with its position, also for the first time.
function choices(names, choose, first = 0) {
  const press = (chosen) => {
    buttons.forEach((button, i) => button.setAttribute('aria-pressed', i === chosen));
    choose(chosen);
  };
  const buttons = names.map((name, i) => html('button', {click: () => press(i)}, name));
  press(first);
  return names.length > 1 && html('div', {class: 'choices'}, buttons);
}

// A column is [heading, class].
function table(columns, rows) {
  const row = (tag, cells) =>
      html('tr', {}, cells.map((cell, i) => html(tag, {class: columns[i][1] || ''}, cell)));
  return html(
      'table', {}, row('th', columns.map(([heading]) => heading)),
      rows.map((cells) => row('td', cells)));
}

// A line is a style with a name and points of [hour, value] or [hour, value, least, greatest]. A
// guide is a level line: {value, name, colour}.
function lineChart(lines, guides, hours, height) {
  const [width, left, right, top, bottom] = [1070, 52, 1054, 22, height - 42];
  const xs = scale([hours], true);
  const ys = scale([
    ...lines.flatMap((line) => line.points.flatMap((point) => point.slice(1))),
    ...guides.map((guide) => guide.value),
  ]);
  const x = (hour) => left + (right - left) * xs.share(hour);
  const y = (value) => bottom - (bottom - top) * ys.share(value);
  const path = (points, column) => points.map((point) => `${x(point[0])},${y(point[column])}`);
  const level = (value) => `M${left} ${y(value)}H${right}`;
  const label = (atX, atY, anchor, text) =>
      svg('text', {'x': atX, 'y': atY, 'text-anchor': anchor}, text);
  const band = ({points, colour: paint}) =>
      points[0].length > 2 && svg('polygon', {
        points: [...path(points, 2), ...path(points, 3).reverse()].join(' '),
        fill: paint,
        opacity: 0.14
      });
  const tips = (line) => line.points.map(
      ([hour, value]) =>
          svg('circle', {cx: x(hour), cy: y(value), r: 7, fill: 'transparent'},
              svg('title', {}, `${line.name}: ${format(value)} at ${format(hour)} h`)));
  return svg(
      'svg', {class: 'lines', viewBox: `0 0 ${width} ${height}`},
      ys.ticks.map(
          (tick) =>
              [svg('path', {class: 'grid', d: level(tick)}),
               label(left - 8, y(tick) + 4, 'end', format(tick)),
  ]),
      xs.ticks.map((tick) => label(x(tick), bottom + 18, 'middle', format(tick))),
      label((left + right) / 2, height - 4, 'middle', 'game hours'), lines.map(band),
      guides.map(
          (guide) =>
              [svg('path', {
                 d: level(guide.value),
                 ...stroke({colour: 'var(--faint)', dashes: '2 4'}, 1.5)
               }),
               label(right, y(guide.value) - 6, 'end', guide.name),
  ]),
      lines.map(
          (line) =>
              svg('polyline', {points: path(line.points, 1).join(' '), ...stroke(line, 2.2)})),
      lines.map(tips));
}

function percent(share) {
  return `${100 * share}%`;
}

function stripAxis(axis) {
  return svg(
      'svg', {class: 'inline'},
      axis.ticks.map(
          (tick) =>
              svg('text', {'x': percent(axis.share(tick)), 'y': 16, 'text-anchor': 'middle'},
                  format(tick))));
}

// A table cell's plot of ranges: {middle, low, high, colour, dots}.
function strip(axis, ranges) {
  const x = (value) => percent(axis.share(value));
  const mark = (range, i) => {
    const y = 22 * (i + 0.5) / ranges.length;
    const dot = (value, r, opacity) =>
        svg('circle', {cx: x(value), cy: y, r, fill: range.colour, opacity});
    return svg(
        'g', {},
        svg('title', {},
            `${format(range.middle)}, from ${format(range.low)} to ${format(range.high)}`),
        svg('line', {x1: x(range.low), x2: x(range.high), y1: y, y2: y, ...stroke(range, 2)}),
        (range.dots || []).map((value) => dot(value, 3, 0.45)), dot(range.middle, 5.5, 1));
  };
  return svg(
      'svg', {class: 'inline'},
      axis.ticks.map(
          (tick) => svg(
              'line',
              {class: tick === 0 ? 'guide' : 'grid', x1: x(tick), x2: x(tick), y1: -4, y2: 26})),
      ranges.map(mark));
}

// A table cell's bar, of `share` from 0 to 1, with its label.
function bar(share, paint, label) {
  const length = 0.75 * share;
  return svg(
      'svg', {class: 'inline'},
      svg('rect', {y: 4, height: 14, rx: 3, width: percent(length), fill: paint}),
      svg('text', {x: percent(length), dx: 6, y: 15}, label));
}

// Slices of {name, count, colour}, clockwise from noon.
function ring(slices) {
  const total = slices.reduce((sum, slice) => sum + slice.count, 0);
  let passed = 0;
  const arc = (slice) => {
    passed += slice.count;
    const dashes = `0 ${passed - slice.count} ${slice.count} ${total}`;
    return svg(
        'circle',
        {r: 46, pathLength: total, transform: 'rotate(-90)', ...stroke({...slice, dashes}, 24)},
        svg('title', {}, `${slice.name}: ${slice.count}`));
  };
  return svg(
      'svg', {class: 'ring', viewBox: '-60 -60 120 120'}, slices.map(arc),
      svg('text', {'y': 7, 'text-anchor': 'middle'}, total));
}
