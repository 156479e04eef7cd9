// The page of one NPC. Controls are made once and only what they show is redrawn, so that live
// updates never take the keyboard's focus.
/* global html, colour, scale, legend, table, ask, watch, put, card, notice, chip, dot, picker,
   npcLink, archetypeLink, clock, fixed, more, fact, timeChart, showPaused, drawFlow, eligibleRules,
   drawFront, intensityTable, maskedTable, ruleList, timelineCard, whatIfForm, summary, actionName,
   sentence */
/* exported showNpc */
'use strict';

const MOST_SAMPLES = 600;
const DECISIONS_LOADED = 200;

// 'MODE_DISCOVER' gives 'discover'.
function enumWord(value) {
  return value.slice(value.indexOf('_') + 1).toLowerCase();
}

// How it decided, where there is a decision; otherwise how its brain is set.
function facts({brain, decision, sharedBrain}) {
  const {mode, exploration} = decision || brain;
  return [
    fact('archetype', archetypeLink(decision ? decision.archetype : brain.summary.archetype)),
    sharedBrain && fact('member of', npcLink(sharedBrain)),
    brain && fact('learner', enumWord(brain.learner)),
    fact('mode', enumWord(!decision && brain.inControlGroup ? 'MODE_FROZEN' : mode)),
    fact('exploration', fixed(exploration)),
    brain && brain.floor && brain.floor.fallen && chip('fallen back', 'on'),
    decision && decision.baseline && chip('playing its baseline', 'on'),
    decision && decision.clockWarning && chip('not learning: the clock keeps jumping', 'on'),
    brain && !brain.summary.resident && chip('stored, not in memory'),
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
  const chips = (list) =>
      html('div', {class: 'chips'}, list.map(({name, value = 'never sent'}) => fact(name, value)));
  const own = [['itself', chips(perceptions.filter((one) => !one.kept))]];
  const kept = perceptions.filter((one) => one.kept);
  if (kept.length > 0) own.push(['memory, timers', chips(kept)]);
  const rows = targets.map((one) => [`target ${one.id}`, chips(one.perceptions)]);
  return [
    table([['Of', 'nowrap'], ['Perceptions']], [...own, ...rows]),
    more(omittedTargets, 'targets that the server left out'),
  ];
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

// The four levels of one decision, and all that goes with them. Its cards keep their heights.
function decisionCards(motivations) {
  const scrolling = (id) => html('div', {id, class: 'scroll', tabindex: 0});
  const [flow, intensities, seen, masked] =
      [html('div'), scrolling('intensities'), scrolling('seen'), scrolling('masked')];
  const front = frontCard();
  let decision = null;
  const list = () => {
    put(intensities, intensityTable(decision, filter.value));
    put(masked, maskedTable(decision, filter.value));
  };
  const filter = html('input', {
    'id': 'why-not',
    'aria-label': 'Why not',
    'placeholder': 'Why not\u2026 (action, target)',
    'input': list,
  });
  const element = html(
      'div', {hidden: ''},
      card(
          'The four levels', [],
          [
            'The winning path is lit. \u25cf is an authored rule, \u25c6 a discovered one, and \u25cb a covering one, made so that an action gets tried. ',
            'A dashed wire is a vote against. P marks a priority, and \u203a a sequence\u2019s step.'
          ],
          flow),
      html(
          'div', {class: 'pair wide-first'},
          card(
              'Every candidate', filter,
              'The distance from the zenith, less bonuses, plus noise. Within the highest priority, the lowest total wins.',
              intensities),
          card('No candidates', [], 'What was ruled out, or not proposed.', masked)),
      html(
          'div', {class: 'trio'}, card('What it saw', [], '', seen), front.element,
          motivations.element));
  return {
    element,
    show(latest, eligible) {
      decision = latest;
      element.hidden = !decision;
      if (!decision) return;
      put(flow, drawFlow(decision, eligible));
      front.show(decision);
      put(seen, perceived(decision));
      list();
    },
  };
}

// A decision that is not in the log is worked out again, and a changed brain may choose otherwise.
function changedNotice({running}) {
  return sentence(
      'This decision is not in the log, and the brain has changed since. It runs ',
      html('b', {}, running.map(actionName).join(', ') || 'nothing'), '.');
}

// `linked` is the number of a decision to hold the page on, or null.
function showNpc(main, id, linked) {
  document.title = `${id} \u00b7 mhics inspector`;
  const [chips, trouble, said] =
      [{class: 'chips grow'}, {}, {id: 'summary'}].map((attributes) => html('div', attributes));
  const [motivations, rules] = [motivationHistory(), ruleList()];
  const cards = decisionCards(motivations);
  const pause = document.getElementById('pause');
  let live = {};  // The last answer to /api/npc.
  let loaded = [];
  let number = null;  // Of the decision on the page, if it is in the log.
  let held = false;
  let asked = 0;

  const tell = (...words) => put(trouble, html('section', {}, notice(...words)));
  const draw = (state) => {
    const {brain, decision} = state;
    const shown = decision && !decision.changed ? decision : null;
    const eligible = shown ? eligibleRules(shown) : new Map();
    put(trouble);
    put(chips, (brain || decision) && facts(state));
    opening.hidden = !decision;
    rules.element.hidden = !brain;
    if (brain) rules.show(brain.motivations, eligible);
    cards.show(shown, eligible);
    timeline.show(loaded, held ? number : null);
    if (!decision) return;
    put(said, shown ? summary(id, decision, state) : changedNotice(decision),
        html('p', {}, decision.notes.join(' ')));
    whatIf.show(decision, number !== null);
    if (!state.supposed) motivations.show(decision.time, decision.motivations);
  };
  const find = (query) => ask('decisions', {query: JSON.stringify({id, ...query})});

  const hold = (holding) => {
    held = holding;
    ++asked;
    showPaused(held);
    pause.textContent = held ? 'Resume' : 'Pause';
    pause.classList.toggle('on', held);
    const address = held && number !== null ? {npc: id, decision: number} : {npc: id};
    history.replaceState(null, '', `?${new URLSearchParams(address)}`);
  };
  const open = async (chosen, suppositions = []) => {
    number = chosen;
    hold(true);
    const mine = asked;
    if (suppositions.length === 0) whatIf.reset();
    const {status, body} =
        await find({firstNumber: chosen, lastNumber: chosen, whatIf: suppositions});
    if (mine !== asked) return;
    if (status !== 200) return tell('This cannot be shown', body.error);
    if (body.decisions.length === 0) {
      draw({});
      return tell('That decision is no longer in the log', 'Resume to see the NPC as it is now.');
    }
    const [{explanation, sharedBrain}] = body.decisions;
    draw(
        {brain: live.brain, decision: explanation, sharedBrain, supposed: suppositions.length > 0});
  };
  // Loads the decisions on one side of the one on the page, and goes to the nearest.
  const shift = async (way) => {
    const side = way < 0 ? {lastNumber: String(number - 1)} :
                           {firstNumber: String(Number(number) + 1), oldest: true};
    const {body: {decisions = []}} = await find({...side, brief: true, limit: DECISIONS_LOADED});
    if (decisions.length === 0) return;
    loaded = decisions;
    open(decisions[way < 0 ? decisions.length - 1 : 0].number);
  };
  const timeline = timelineCard(open, shift);
  const whatIf = whatIfForm((suppositions) => open(number, suppositions));
  const opening = html('section', {hidden: ''}, said, whatIf.element);
  rules.element.hidden = true;
  put(main, html('div', {class: 'heading'}, html('h1', {}, id), chips), trouble, opening,
      timeline.element, cards.element, rules.element);

  const showLive = ({status, body}) => {
    live = body;
    number = body.number || null;
    draw(body);
    if (status === 404) {
      const search = new URLSearchParams({view: 'decisions', idPart: id});
      tell(
          'No such NPC', 'An id must be exact, in its case too. ',
          html('a', {href: `?${search}`}, 'Search for it as a part of one'), '.');
    } else if (status !== 200) {
      tell('This NPC cannot be shown', body.error);
    } else if (!body.decision) {
      const members = new URLSearchParams({view: 'decisions', sharedBrain: id});
      tell(
          'No frame yet', 'This brain has made no decision of its own. If it is shared, see ',
          html('a', {href: `?${members}`}, 'its members\u2019 decisions'), '.');
    }
  };
  if (linked !== null) {
    number = linked;
    hold(true);
    const around = [
      ask('npc', {id}), find({lastNumber: linked, brief: true, limit: DECISIONS_LOADED / 2}), find({
        firstNumber: String(Number(linked) + 1),
        oldest: true,
        brief: true,
        limit: DECISIONS_LOADED / 2
      })
    ];
    Promise.all(around).then(([npc, ...sides]) => {
      live = npc.body;
      loaded = sides.flatMap(({body}) => body.decisions || []);
      if (held) open(linked);
    });
  }
  const reloads = [
    watch('npc', () => ({id}), showLive),
    watch(
        'decisions', () => ({query: JSON.stringify({id, brief: true, limit: DECISIONS_LOADED})}),
        ({body}) => timeline.show(loaded = body.decisions || [], null)),
  ];
  pause.hidden = false;
  pause.addEventListener('click', () => {
    hold(!held);
    if (held) return timeline.show(loaded, number);
    whatIf.reset();
    for (const reload of reloads) reload();
  });
}
