// The page of one NPC. Controls are made once and only what they show is redrawn, so that live
// updates never take the keyboard's focus.
/* global html, colour, format, scale, legend, table, watch, put, card, notice, chip, dot, meter,
   picker, npcLink, clock, fixed, more, timeChart, drawFlow, eligibleRules, ruleKey, drawFront,
   intensityTable, maskedTable */
/* exported showNpc */
'use strict';

const MOST_SAMPLES = 600;
const RULES_A_PAGE = 25;
const MOST_TARGETS = 6;

// 'MODE_DISCOVER' gives 'discover'.
function enumWord(value) {
  return value.slice(value.indexOf('_') + 1).toLowerCase();
}

function facts({brain, decision, sharedBrain}) {
  const fact = (name, value) => chip([`${name} `, html('b', {}, value)]);
  const time = sharedBrain && decision ? decision.time : brain.summary.lastTime;
  return [
    fact('archetype', brain.summary.archetype),
    sharedBrain && fact('member of', npcLink(sharedBrain)),
    brain.inControlGroup && chip('control group', 'on'),
    brain.floor && brain.floor.fallen && chip('fallen back', 'on'),
    decision && decision.baseline && chip('playing its baseline', 'on'),
    ...(decision && decision.notes || []).map(note => chip(note, 'on')),
    fact('learner', enumWord(brain.learner)),
    fact('mode', enumWord(brain.mode)),
    fact('exploration', fixed(brain.exploration)),
    time !== undefined && fact('game time', clock(time)),
    decision && decision.clockWarning && chip('not learning: the clock keeps jumping', 'on'),
    !brain.summary.resident && chip('stored, not in memory'),
  ];
}

// Motivational Intensities since the page was opened.
function motivationHistory() {
  const plot = html('div', {id: 'motivations'});
  let samples = [];
  let names = '';
  return {
    element: card(
        'Motivations over time', [], 'Motivational Intensity, since this page was opened.', plot),
    show(time, motivations) {
      const last = samples[samples.length - 1];
      const named = JSON.stringify(motivations.map(({name}) => name));
      if (named !== names || (last && time < last.time)) samples = [];
      names = named;
      samples = samples.filter((sample) => sample.time !== time).slice(1 - MOST_SAMPLES);
      samples.push({time, values: motivations.map(({intensity}) => intensity)});
      const start = Math.floor(samples[0].time);
      const span = scale([Math.max(10, time - start)], true);
      const axis = {
        ticks: span.ticks.map((tick) => start + tick),
        share: (value) => span.share(value - start),
        write: clock,
        name: 'game time',
      };
      const lines =
          motivations.map(({name, intensity}, m) => ({
                            name: `${name} ${fixed(intensity)}`,
                            colour: colour(m),
                            points: samples.map((sample) => [sample.time, sample.values[m]]),
                          }));
      const covering = motivations.map(({personality}) => personality);
      put(plot, timeChart(lines, axis, {width: 490, height: 210, covering}), legend(lines));
    },
  };
}

function perceived({perceptions, targets, omittedTargets}) {
  const chips = (list) => html(
      'div', {class: 'chips'},
      list.map(({name, value = 'never sent'}) => chip([`${name} `, html('b', {}, value)])));
  const rows = targets.slice(0, MOST_TARGETS).map((one) => [`#${one.id}`, chips(one.perceptions)]);
  const own = [['itself', chips(perceptions.filter((one) => !one.kept))]];
  const kept = perceptions.filter((one) => one.kept);
  if (kept.length > 0) own.push(['memory, timers', chips(kept)]);
  return [
    table([['Of', 'nowrap'], ['Perceptions']], [...own, ...rows]),
    more(targets.length - rows.length + omittedTargets, 'targets'),
  ];
}

function ruleRow({rule, motivation, position, share, state}) {
  const discovered = rule.origin === 'ORIGIN_DISCOVERED';
  return [
    [rule.name && html('span', {class: 'name'}, rule.name), rule.text],
    [dot(colour(position)), motivation],
    discovered ? chip('\u25c6 discovered', 'discovered') :
                 chip(rule.fallback ? '\u25cf fallback' : '\u25cf authored'),
    state && chip(state.won ? 'eligible, won' : 'eligible', 'on'),
    fixed(rule.strength),
    fixed(rule.learned),
    meter(share, colour(position)),
    format(rule.influence < 0.0005 ? 0 : rule.influence),
  ];
}

function ruleList() {
  const list = html('div', {id: 'rules'});
  let rules = [];
  let limit = RULES_A_PAGE;
  const draw = () => {
    const words = text.value.toLowerCase().split(/\s+/);
    const picked = rules.filter(
        ({rule, motivation, state}) => ['', motivation].includes(motive.value()) &&
            ['', rule.origin].includes(origin.value()) && (state || !eligibleOnly.checked) &&
            words.every((word) => `${rule.name} ${rule.text}`.toLowerCase().includes(word)));
    const columns = [
      ['Rule'], ['Motivation', 'nowrap'], ['Origin'], ['Now', 'gauge'], ['Strength', 'number'],
      ['Learned', 'number'], ['Influence', 'gauge'], ['', 'number']
    ];
    put(list,
        picked.length > 0 ? table(columns, picked.slice(0, limit).map(ruleRow)) :
                            notice(rules.length > 0 ? 'No rule matches' : 'No rules yet'));
    count.textContent = `${Math.min(limit, picked.length)} of ${format(picked.length)} rules`;
    showMore.hidden = picked.length <= limit;
  };
  const text = html('input', {
    'type': 'search',
    'aria-label': 'Filter rules',
    'placeholder': 'Filter rules\u2026',
    'input': draw
  });
  const motive = picker('Motivation', draw);
  const origin = picker('Origin', draw);
  origin.offer([['', 'all'], ['ORIGIN_AUTHORED', 'authored'], ['ORIGIN_DISCOVERED', 'discovered']]);
  const eligibleOnly = html('input', {type: 'checkbox', change: draw});
  const count = html('span', {class: 'faint'});
  const showMore = html(
      'button', {
        click() {
          limit *= 2;
          draw();
        }
      },
      'Show more');
  return {
    element: card(
        'Rules',
        [text, motive.element, origin.element, html('label', {}, eligibleOnly, ' Eligible now')],
        'Ranked by influence: the size of a rule\u2019s strength, times its part in recent choices.',
        list, html('div', {class: 'row'}, count, showMore)),
    show(motivations, eligible) {
      motive.offer([['', 'all'], ...motivations.map(({name}) => [name, name])]);
      // Influence compares only within a motivation, so each one's greatest counts as 1.
      rules = motivations.flatMap(
          ({name, rules: own}, position) =>
              own.map((rule) => ({
                        rule,
                        position,
                        motivation: name,
                        share: rule.influence / (own[0].influence || 1),
                        state: eligible.get(ruleKey(name, rule.text)),
                      })));
      rules.sort((a, b) => b.share - a.share);
      draw();
    },
  };
}

function frontCard() {
  const plot = html('div');
  let decision = null;
  const draw = () => put(plot, drawFront(decision, Number(across.value()), Number(up.value())));
  const across = picker('Across', draw);
  const up = picker('Up', draw);
  const key = (paint, name) => html('span', {class: 'nowrap'}, dot(paint), name, ' \u2002');
  return {
    element: card(
        'Pareto front', [across.element, up.element],
        [
          key('var(--lit)', 'chosen'), key('var(--c0)', 'on the front'),
          key('var(--wall)', 'dominated'), 'Shaded: the first choice\u2019s Tchebycheff distance.'
        ],
        plot),
    show(latest) {
      decision = latest;
      const entries = decision.motivations.map(({name}, m) => [String(m), name]);
      across.offer(entries);
      up.offer(entries, up.value() || '1');
      across.element.hidden = up.element.hidden = entries.length === 1;
      draw();
    },
  };
}

function showNpc(main, id) {
  document.title = `${id} \u00b7 mhics inspector`;
  const [chips, trouble, flow, intensities, seen, masked] = [
    {class: 'chips grow'}, {}, {}, {id: 'intensities'}, {}, {id: 'masked'}
  ].map((attributes) => html('div', attributes));
  const [front, motivations, rules] = [frontCard(), motivationHistory(), ruleList()];
  const decided = html(
      'div', {hidden: ''},
      card(
          'Latest decision', [],
          [
            'The winning path is lit. \u25cf is an authored rule and \u25c6 one that the brain made; ',
            'a dashed wire is a vote against. P marks a priority, and \u203a a sequence\u2019s step.'
          ],
          flow),
      html(
          'div', {class: 'pair'}, front.element,
          card(
              'Executable Intensities', [],
              'The distance from the zenith, less bonuses, plus noise. Within the highest priority, a sequence that is midway takes its resources first, and then the lowest total.',
              intensities)),
      html(
          'div', {class: 'pair'}, motivations.element,
          card('What it saw, and what was masked', [], '', seen, masked)));
  const pause = html(
      'button', {
        'class': 'play',
        'aria-pressed': false,
        'click'() {
          const paused = pause.getAttribute('aria-pressed') === 'false';
          pause.setAttribute('aria-pressed', paused);
          setPaused(paused);
        }
      },
      'Pause');
  rules.element.hidden = true;
  put(main, html('div', {class: 'heading'}, html('h1', {}, id), chips, pause), trouble, decided,
      rules.element);

  const setPaused = watch('npc', {id}, ({status, body}) => {
    const {brain, decision} = body;
    const tell = (...words) => put(trouble, html('section', {}, notice(...words)));
    decided.hidden = !decision;
    rules.element.hidden = !brain;
    put(chips, brain && facts(body));
    if (status === 404) {
      const search = html(
          'a', {href: `?${new URLSearchParams({prefix: id})}`}, 'search for ids that start so');
      tell('No such NPC', 'It will appear here when a game names it. Meanwhile, ', search, '.');
      return;
    }
    if (!brain) {
      tell('This NPC cannot be shown', body.error);
      return;
    }
    const eligible = decision ? eligibleRules(decision) : new Map();
    rules.show(brain.motivations, eligible);
    if (!decision) {
      tell(
          'No frame yet',
          'This brain has made no decision of its own. If it is shared, open one of its members by id.');
      return;
    }
    put(trouble);
    put(flow, drawFlow(decision, eligible));
    front.show(decision);
    put(intensities, intensityTable(decision));
    put(seen, perceived(decision));
    put(masked, maskedTable(decision));
    // The brain of a member is the shared one, whose motivations are nobody's.
    if (body.sharedBrain) {
      motivations.show(decision.time, decision.motivations);
    } else {
      motivations.show(brain.summary.lastTime || decision.time, brain.motivations);
    }
  });
}
