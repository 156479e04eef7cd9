// All the rules of a brain, to filter.
/* global html, colour, format, table, put, card, notice, chip, dot, meter, picker, fixed, ruleKey,
   originOf, ORIGIN_MARKS */
/* exported ruleList */
'use strict';

const RULES_A_PAGE = 25;

function ruleRow({rule, motivation, position, share, state}) {
  const origin = originOf(rule);
  return [
    [rule.name && html('span', {class: 'name'}, rule.name), rule.text],
    [dot(colour(position)), motivation],
    chip(`${ORIGIN_MARKS[origin]} ${origin}`, origin),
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
            ['', originOf(rule)].includes(origin.value()) && (state || !eligibleOnly.checked) &&
            words.every((word) => `${rule.name} ${rule.text}`.toLowerCase().includes(word)));
    const columns = [
      ['Rule'], ['Motivation', 'nowrap'], ['Origin'], ['In this decision', 'gauge'],
      ['Strength', 'number'], ['Learned', 'number'], ['Influence', 'gauge'], ['', 'number']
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
  origin.offer([['', 'all'], ...Object.keys(ORIGIN_MARKS).map((name) => [name, name])]);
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
        'Rules, as the brain has them now',
        [text, motive.element, origin.element, html('label', {}, eligibleOnly, ' Eligible')],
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
