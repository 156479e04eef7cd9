// A decision as a flow through the four levels, with the winning path lit.
/* global svg, colour, fixed, label, optionName, optionAndStep, isChosen */
/* exported drawFlow, eligibleRules, ruleKey, ORIGIN_MARKS */
'use strict';

const FLOW = {
  width: 1280,
  top: 28,
  motivation: {x: 1, width: 170},
  system: {x: 205, width: 530},
  action: {x: 815, width: 250},
  resource: {x: 1135, width: 144},
  lineHeight: 16,
  letters: 46,  // On a line of a rule's conditions.
  actionPitch: 33,
  resourcePitch: 54,
  candidates: 10,
};

const ORIGIN_MARKS = {
  authored: '\u25cf',
  discovered: '\u25c6',
  covering: '\u25cb'
};

function ruleKey(motivation, text) {
  return `${motivation}\n${text}`;
}

// The rules that proposed a candidate, by ruleKey: each with its `action` and `options`.
function eligibleRules(explanation) {
  const rules = new Map();
  for (const option of explanation.options) {
    if (!option.action || !option.compromise) continue;
    const action = option.action.action;
    for (const rule of option.rules) {
      const target = option.action.target === undefined ? '' : ' target';
      const key = ruleKey(rule.motivation, `if ${rule.when} then ${action}${target}`);
      if (!rules.has(key)) rules.set(key, {...rule, action, options: [], won: false});
      rules.get(key).options.push(option);
      if (isChosen(option)) rules.get(key).won = true;
    }
  }
  return rules;
}

function wire(from, fromY, to, toY, {paint, width = 1, dashed = false}) {
  const start = from.x + from.width;
  const middle = (start + to.x) / 2;
  const path = svg('path', {
    'class': paint ? 'wire lit' : 'wire',
    'd': `M${start} ${fromY}C${middle} ${fromY} ${middle} ${toY} ${to.x} ${toY}`,
    'stroke-width': width,
    'stroke-dasharray': dashed ? '4 4' : 'none',
  });
  if (paint) path.style.stroke = paint;
  return path;
}

function box({x, width}, middle, height, lit = false) {
  return svg(
      'rect', {class: lit ? 'box lit' : 'box', x, y: middle - height / 2, width, height, rx: 8});
}

function motivationNode(motivation, paint, y, greatest) {
  const {x, width} = FLOW.motivation;
  const track = (share, fill) =>
      svg('rect', {x: x + 12, y: y + 1, width: (width - 24) * share, height: 6, rx: 3, fill});
  const share = Math.min(1, motivation.intensity / greatest);
  return [
    wire(FLOW.motivation, y, FLOW.system, y, {paint, width: 1.5 + 9 * share}),
    box(FLOW.motivation, y, 66),
    label(x + 12, y - 10, motivation.name, {kind: 'strong', room: 14}),
    label(x + width - 12, y - 10, fixed(motivation.intensity), {kind: 'strong', anchor: 'end'}),
    track(1, 'var(--line)'),
    track(share, paint),
    label(x + 12, y + 23, `personality ${fixed(motivation.personality)}`, {kind: 'small'}),
  ];
}

// Its name and all of its conditions, in lines.
function ruleLines({name, when}) {
  const words = name ? `${name}: ${when}` : when;
  return words.match(
      new RegExp(`\\S.{0,${FLOW.letters - 1}}(?=\\s|$)|\\S{1,${FLOW.letters}}`, 'gu'));
}

function ruleNode(rule, lines, y) {
  const {x, width} = FLOW.system;
  const origin = rule.origin.replace('ORIGIN_', '').toLowerCase();
  const ink = rule.won ? 'ink' : '';
  const height = lines.length * FLOW.lineHeight + 2;
  return svg(
      'g', {class: 'rule'},
      rule.won &&
          svg('rect', {class: 'band', x: x + 5, y: y - 9, width: width - 10, height, rx: 4}),
      label(
          x + 11, y + 4, ORIGIN_MARKS[origin],
          {kind: origin === 'discovered' ? 'small found' : 'small'}),
      lines.map(
          (line, i) => label(x + 27, y + 4 + i * FLOW.lineHeight, line, {kind: `${ink} when`})),
      label(
          x + width - 54, y + 4, rule.action,
          {kind: rule.won ? 'won' : '', anchor: 'end', room: 21}),
      label(x + width - 11, y + 4, fixed(rule.strength), {kind: ink, anchor: 'end'}));
}

function actionNode(option, y) {
  const {x, width} = FLOW.action;
  const won = isChosen(option);
  const tier = option.priority ? `P${option.priority} \u00b7 ` : '';
  return [
    box(FLOW.action, y, 27, won),
    label(
        x + 12, y + 4, optionAndStep(option), {kind: won ? 'strong' : '', room: 24 - tier.length}),
    label(
        x + width - 12, y + 4, tier + fixed(option.compromise.total),
        {kind: won ? 'won' : '', anchor: 'end'}),
  ];
}

function resourceNode(resource, holder, y) {
  const busy = Boolean(holder && holder.action);
  return [
    box(FLOW.resource, y, 46, busy),
    label(FLOW.resource.x + 12, y - 3, resource.name, {kind: 'strong', room: 16}),
    label(
        FLOW.resource.x + 12, y + 13, busy ? optionAndStep(holder) : 'idle',
        {kind: 'small', room: 21}),
  ];
}

function drawFlow(explanation, eligible) {
  const {motivations, resources, options} = explanation;
  const candidates = options.filter((option) => option.compromise);
  const rivals = FLOW.candidates - candidates.filter(isChosen).length;
  const shown = [
    ...candidates.filter(isChosen),
    ...candidates.filter((one) => !isChosen(one)).slice(0, Math.max(0, rivals))
  ];
  // The height does not depend on the decision, so that the page holds still.
  const systemHeight = Math.max(128, 340 / motivations.length - 10);
  const height = Math.max(
      motivations.length * (systemHeight + 10), FLOW.candidates * FLOW.actionPitch,
      resources.length * FLOW.resourcePitch, shown.length * FLOW.actionPitch);
  const spread = (i, count) => FLOW.top + height * (i + 0.5) / count;
  const actionY = (option) =>
      FLOW.top + height / 2 + (shown.indexOf(option) - (shown.length - 1) / 2) * FLOW.actionPitch;
  const greatest =
      Math.max(1e-9, ...motivations.map((one) => Math.max(one.personality, one.intensity)));
  const strongest =
      [...eligible.values()].reduce((most, rule) => Math.max(most, Math.abs(rule.strength)), 1e-9);
  const wires = [];

  const systems = motivations.map((motivation, m) => {
    const y = spread(m, motivations.length);
    const top = y - systemHeight / 2;
    const rules = [...eligible.values()]
                      .filter((rule) => rule.motivation === motivation.name)
                      .sort((a, b) => b.won - a.won || Math.abs(b.strength) - Math.abs(a.strength));
    let nextY = top + 36;
    const nodes = rules.flatMap((rule) => {
      const [ruleY, lines] = [nextY, ruleLines(rule)];
      if (ruleY + lines.length * FLOW.lineHeight > top + systemHeight + 4) return [];
      nextY += lines.length * FLOW.lineHeight + 4;
      for (const option of rule.options.filter((one) => shown.includes(one))) {
        wires.push(wire(FLOW.system, ruleY, FLOW.action, actionY(option), {
          paint: isChosen(option) && colour(m),
          width: isChosen(option) ? 1.5 + 3 * Math.abs(rule.strength) / strongest : 1,
          dashed: rule.strength < 0,
        }));
      }
      return [ruleNode(rule, lines, ruleY)];
    });
    const count =
        `${rules.length} eligible${rules.length > nodes.length ? `, ${nodes.length} shown` : ''}`;
    return [
      motivationNode(motivation, colour(m), y, greatest),
      box(FLOW.system, y, systemHeight),
      svg('circle', {cx: FLOW.system.x + 15, cy: top + 14, r: 4, fill: colour(m)}),
      label(FLOW.system.x + 27, top + 18, motivation.name, {kind: 'strong', room: 36}),
      label(
          FLOW.system.x + FLOW.system.width - 11, top + 18, count, {kind: 'small', anchor: 'end'}),
      nodes,
    ];
  });

  const holders = resources.map((resource, r) => {
    const y = spread(r, resources.length);
    const holder = options[resource.holder];
    for (const option of shown.filter((one) => one.resources.includes(resource.name))) {
      const style = option === holder ? {paint: 'var(--lit)', width: 3} : {};
      wires.push(wire(FLOW.action, actionY(option), FLOW.resource, y, style));
    }
    return resourceNode(resource, holder, y);
  });

  const stage = (column, words) => label(column.x, 14, words, {kind: 'stage'});
  const part = shown.length < candidates.length ?
      ` \u00b7 best ${shown.length} of ${candidates.length}` :
      '';
  const chosen = shown.filter(isChosen).map(optionName).join(', ') || 'nothing';
  return svg(
      'svg', {
        'class': 'flow',
        'viewBox': `0 0 ${FLOW.width} ${FLOW.top + height}`,
        'role': 'img',
        'aria-label': `The four levels. Chosen: ${chosen}`,
      },
      stage(FLOW.motivation, 'I  MOTIVATIONS'), stage(FLOW.system, 'II  CLASSIFIER SYSTEMS'),
      stage(FLOW.action, `III  ACTIONS${part}`), stage(FLOW.resource, 'IV  RESOURCES'),
      wires.sort((a, b) => a.classList.contains('lit') - b.classList.contains('lit')), systems,
      shown.map((option) => actionNode(option, actionY(option))), holders);
}
