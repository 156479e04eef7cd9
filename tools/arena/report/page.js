// The report's sections, from the results that docs/arena.md describes.
/* global html, colour, format, scale, swatch, legend, choices, table, lineChart, strip, stripAxis,
   bar, ring, replayPlayer */
'use strict';

const SIGNIFICANT = 0.05;
const MOST_BANDS = 3;  // More would hide each other.
const DASHES = ['none', '8 4', '2 4'];

function nameOf(contender) {
  return [contender.learner, contender.mode].filter(Boolean).join(' ');
}

function titleOf({task, opponent, setting}) {
  return task + (opponent ? ` against the ${opponent}` : '') + (setting ? `, ${setting}` : '');
}

function spread(values) {
  const sorted = [...values].sort((a, b) => a - b);
  const last = sorted.length - 1;
  const middle = (sorted[Math.floor(last / 2)] + sorted[Math.ceil(last / 2)]) / 2;
  return {middle, low: sorted[0], high: sorted[last]};
}

// Among many contenders, the colour tells the learner and the dashes the mode.
function styleOf(contenders, index) {
  const distinct = (field) => [...new Set(contenders.map((contender) => contender[field]))];
  const [learners, modes] = [distinct('learner'), distinct('mode').reverse()];
  if (contenders.length <= MOST_BANDS || learners.length === 1) return {colour: colour(index)};
  const {learner, mode} = contenders[index];
  return {
    colour: colour(learners.indexOf(learner)),
    dashes: DASHES[modes.indexOf(mode) % DASHES.length]
  };
}

function section(title, note, ...content) {
  return html('section', {}, html('h2', {}, title), html('p', {}, note), content);
}

// Returns an element, and a function that replaces what it holds.
function slot() {
  const element = html('div');
  return [element, (...content) => element.replaceChildren(html('div', {}, content))];
}

function verdict(test, lowerIsBetter) {
  const better = (test.w > 0) !== Boolean(lowerIsBetter);
  const kind = test.p >= SIGNIFICANT ? 'faint' : better ? 'good' : 'bad';
  const p = test.p < 1e-4 ? '< 0.0001' : `= ${format(test.p)}`;
  return html('span', {class: kind}, `W = ${format(test.w)}, p ${p}`);
}

function scoreTable({contenders, lower_is_better: lowerIsBetter, goal}, figure) {
  const range = (contender, name, paint) => {
    const dots = contender.seeds.map((seed) => seed.last_quarter[name]);
    return dots[0] !== undefined && {...spread(dots), dots, colour: paint};
  };
  const ranges = contenders.map(
      (contender, i) => [range(contender, figure, styleOf(contenders, i).colour),
                         range(contender, `rival_${figure}`, 'var(--c8)'),
  ].filter(Boolean));
  const axis = scale(ranges.flat().flatMap((one) => one.dots));
  const numbers = (field) => (_, i) => ranges[i].map((one) => format(one[field])).join(' : ');
  const time = (field) => (one) =>
      one[field] && (one[field].median === null ? 'never' : format(one[field].median));
  const columns = [
    ['', 'label', nameOf],
    [stripAxis(axis), 'plot', (_, i) => strip(axis, ranges[i])],
    ['median', 'number', numbers('middle')],
    ['min', 'number', numbers('low')],
    ['max', 'number', numbers('high')],
    [
      'against a draw', 'number',
      ({against_opponent: test}) => figure === 'score' && test && verdict(test, lowerIsBetter)
    ],
    ['hours to recover', 'number', time('recovery_hours')],
    [`seconds to ${goal && goal.score}`, 'number', time('goal_seconds')],
  ].filter(([, , cell]) => contenders.some(cell));
  return table(columns, contenders.map((one, i) => columns.map(([, , cell]) => cell(one, i))));
}

function scores(experiment) {
  const {contenders, comparisons = []} = experiment;
  const figures =
      Object.keys(contenders[0].seeds[0].last_quarter).filter((name) => !name.startsWith('rival_'));
  const [plot, show] = slot();
  const pair = (test) =>
      [`${nameOf(contenders[test.second])} \u2212 ${nameOf(contenders[test.first])}`,
       format(test.median_difference),
       verdict(test, experiment.lower_is_better),
  ];
  // The tests are of the score alone.
  const compared = comparisons.length > 0 &&
      html('details', comparisons.length <= 3 ? {open: ''} : {},
           html('summary', {}, 'Contenders compared by score, seed by seed'),
           table(
               [[''], ['median difference', 'number'], ['Wilcoxon', 'number']],
               comparisons.map(pair)));
  const draw = (figure) => show(scoreTable(experiment, figure), figure === 'score' && compared);
  const pick = html(
      'select', {change: () => draw(pick.value)},
      figures.map((name) => html('option', {value: name}, name)));
  pick.value = 'score';
  draw('score');
  return section(
      'Scores',
      'In the last quarter of the match. The large dot is the median and each small one a seed' +
          (experiment.opponent ? '; grey is the opponent. ' : '. ') +
          `Wilcoxon's test is two-sided, and coloured where p < ${SIGNIFICANT}.`,
      figures.length > 1 && html('label', {class: 'row'}, 'Figure', pick), plot);
}

function curveChart({hours, opponent, goal}, shown) {
  const banded = shown.length <= MOST_BANDS && shown[0].seeds.length > 1;
  const line = (contender, i) => {
    const point = ([hour], period) => {
      const {middle, low, high} = spread(contender.seeds.map((seed) => seed.curve[period][1]));
      return banded ? [hour, middle, low, high] : [hour, middle];
    };
    return {
      ...styleOf(shown, i),
      name: nameOf(contender),
      points: contender.seeds[0].curve.map(point)
    };
  };
  const lines = shown.map(line);
  const guides = [opponent && {value: 0, name: 'draw'}, goal && {value: goal.score, name: 'goal'}];
  return [lineChart(lines, guides.filter(Boolean), hours, 330), legend(lines)];
}

function learningCurve(experiment) {
  const {contenders} = experiment;
  const learners = [...new Set(contenders.map(({learner}) => learner))];
  const apart = contenders.length > MOST_BANDS && learners.length > 1 ? learners : [];
  const [chart, show] = slot();
  const choose = (i) => show(curveChart(
      experiment, contenders.filter(({learner}) => i === apart.length || learner === apart[i])));
  return section(
      'Learning curve', 'The median score of each period, at its end. A band spans all seeds.',
      choices([...apart, 'all'], choose), chart);
}

function intensities({intensities: motivations = []}, hours) {
  const lines =
      motivations.map(({motivation, points}, i) => ({name: motivation, points, colour: colour(i)}));
  const guides = [...new Set(motivations.map(({tie}) => tie))]
                     .filter((tie) => tie !== undefined)
                     .map((value) => ({
                            value,
                            name: `tie: ${
                                motivations.filter(({tie}) => tie === value)
                                    .map((one) => one.motivation)
                                    .join(', ')}`,
                          }));
  return lines.length > 0 &&
      section(
             'Motivational Intensity',
             'Of bot 1; lower is more satisfied.' +
                 (guides.length > 0 ?
                      ' Below its dotted line, it leads its rival over the match so far.' :
                      ''),
             lineChart(lines, guides, hours, 270), legend(lines));
}

function roles({roles: bots = [], actions}) {
  const most = Math.max(...bots.flat()) || 1;
  return bots.length > 0 &&
      section(
             'Roles', 'The share of the last quarter for which each bot ran each action.',
             table(
                 [['', 'label'], ...bots.map((_, bot) => [`Bot ${bot + 1}`])],
                 actions.map(
                     (name, action) =>
                         [name,
                          ...bots.map(
                              (shares) =>
                                  bar(shares[action] / most, colour(action),
                                      `${Math.round(100 * shares[action])}%`))])));
}

function ruleText({rule, name}) {
  return [name && html('b', {}, `${name}: `), rule];
}

function evals({brains = []}) {
  const motivations = brains.length > 0 ? brains[0].motivations : [];
  const plot = (motivation, m) => {
    const rules = motivation.evaluated_rules || [];
    const ranges = rules.map(({rule}) => {
      const dots = brains.flatMap((brain) => brain.motivations[m].evaluated_rules)
                       .filter((other) => other.rule === rule)
                       .map((other) => other.eval);
      return {...spread(dots), dots, colour: colour(m)};
    });
    const axis = scale(ranges.map((range) => range.high));
    return rules.length > 0 && [
      html('h3', {}, motivation.name),
      table(
          [['rule'], [stripAxis(axis), 'plot'], ['seconds', 'number']],
          rules.map(
              (rule, i) => [ruleText(rule), strip(axis, [ranges[i]]), format(ranges[i].middle)]))
    ];
  };
  const plots = motivations.map(plot).filter(Boolean);
  return plots.length > 0 &&
      section(
             'Eval by rule',
             'The evaluation time that each authored rule has learned: the median and range over the bots.',
             plots);
}

function rulesByAction(motivation, actions) {
  const counts = new Map(Object.entries(motivation.rules_by_action));
  const slices =
      actions.map((name, i) => ({name, count: counts.get(name), colour: colour(i), width: 10}))
          .filter((slice) => slice.count > 0);
  return html(
      'div', {}, html('h3', {}, motivation.name),
      html(
          'div', {class: 'pie'}, ring(slices),
          html(
              'div', {},
              slices.map(
                  (slice) => html(
                      'div', {}, swatch(slice), `${slice.name} `,
                      html('span', {class: 'faint'}, slice.count))))));
}

function leadingRules(motivation) {
  const row = (rule) =>
      [html('span', {class: rule.strength < 0 ? 'bad' : ''}, format(rule.strength)),
       ruleText(rule),
       rule.authored                               ? 'authored' :
           rule.rule.startsWith('if always then ') ? 'covering' :
                                                     'discovered',
  ];
  return [
    html('h3', {}, motivation.name),
    table(
        [['strength', 'number strength'], ['rule'], ['', 'number faint']],
        motivation.leading_rules.map(row))
  ];
}

function knowledge({brains = [], actions}) {
  if (brains.length === 0) return null;
  const [content, show] = slot();
  const choose = (bot) => show(
      html(
          'div', {class: 'columns'},
          brains[bot].motivations.map((one) => rulesByAction(one, actions))),
      brains[bot].motivations.map(leadingRules));
  return section(
      'Rules',
      'What a brain holds at the end: each motivation\'s rules by action, clockwise from noon, ' +
          'and then those that weigh most in its choices, by use times strength.',
      choices(brains.map((_, bot) => `Bot ${bot + 1}`), choose), content);
}

function replay(showcase) {
  return showcase.replays &&
      section(
             'Replay',
             'The measured team is blue. A solid line is a shot and a dotted one a gaze. ' +
                 'Crosses are medkits, and a flag scores on its carrier\'s marked square.',
             replayPlayer(showcase));
}

function closerLook({contenders, hours}) {
  const shown = contenders.filter((contender) => contender.showcase);
  if (shown.length === 0) return null;
  const [content, show] = slot();
  const choose = (i) => {
    const {showcase} = shown[i];
    show(
        replay(showcase), intensities(showcase, hours), roles(showcase), evals(showcase),
        knowledge(showcase));
  };
  const first = Math.max(0, shown.findIndex((contender) => contender.mode === 'discover'));
  return html(
      'div', {},
      html(
          'div', {class: 'closer'}, html('h2', {}, `One match: seed ${shown[0].showcase.seed}`),
          choices(shown.map(nameOf), choose, first)),
      content);
}

function experimentView(experiment) {
  const {hours, score_meaning: meaning, contenders: [{seeds}]} = experiment;
  const count = (number, noun) => `${format(number)} ${noun}${number === 1 ? '' : 's'}`;
  return [
    html('h1', {}, titleOf(experiment)),
    html(
        'p', {}, `${count(hours, 'game hour')}, ${count(seeds.length, 'seed')}.`,
        meaning && ` The score is ${meaning}.`),
    scores(experiment),
    learningCurve(experiment),
    closerLook(experiment),
  ];
}

window.addEventListener('error', (event) => {
  document.getElementById('faults').append(`These results could not be drawn: ${event.message}\n`);
});

{
  const experiments = JSON.parse(document.getElementById('results').textContent);
  const [view, show] = slot();
  const tabs = choices(experiments.map(titleOf), (i) => show(experimentView(experiments[i])));
  document.getElementById('report').append(html(
      'div', {}, html('p', {class: 'brand'}, 'mhics arena'), tabs && html('nav', {}, tabs), view));
}
