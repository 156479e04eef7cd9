// A decision in a sentence or two.
/* global html, clock, sentence, optionName, isChosen */
/* exported summary */
'use strict';

const MOST_SAID = 2;

// The rule that gave its priority, or else the one that speaks most for it.
function leadingRule({rules, priority}, motivations) {
  const vote = (rule) =>
      rule.strength * motivations.find(({name}) => name === rule.motivation).weight;
  const intensity = (rule) => motivations.find(({name}) => name === rule.motivation).intensity;
  const ranks = (rule) => priority !== 0 && rule.priority === priority;
  const speaking = rules.filter((rule) => rule.origin === 'ORIGIN_AUTHORED' || rule.strength > 0);
  return speaking.sort(
      (a, b) => ranks(b) - ranks(a) || vote(b) - vote(a) || intensity(b) - intensity(a))[0];
}

function reason(option, motivations) {
  const rule = leadingRule(option, motivations);
  const verdict = option.why === 'unopposed' ? 'nothing opposed it' : option.why;
  if (!rule) return ` (${verdict}).`;
  const source = rule.origin === 'ORIGIN_AUTHORED' ?
      `your rule${rule.name && ` \u201c${rule.name}\u201d`}` :
      'what it has learned';
  const when = rule.when === 'always' ? '' : `, because ${rule.when}`;
  return ` for ${rule.motivation}, by ${source}${when} (${verdict}).`;
}

function summary(id, decision, {diedAt, gone, supposed}) {
  const chosen = decision.options.filter((option) => isChosen(option) && option.action);
  const opening = [`At ${clock(decision.time)}, `, id];
  const said = chosen.slice(0, MOST_SAID).map((option, i) => {
    const verb = supposed ? (option.running ? 'would have kept' : 'would have started') :
        option.running    ? 'keeps' :
                            'starts';
    return [
      i === 0 ? opening : ' It also', ` ${verb} `, html('b', {}, optionName(option)),
      option.step && `, at its step ${option.step.action},`, reason(option, decision.motivations)
    ];
  });
  const idled = decision.options.find(isChosen);
  const rest = chosen.slice(MOST_SAID).map(optionName).join(', ');
  return sentence(
      chosen.length > 0 ?
          said :
          [
            opening, supposed ? ' would have done ' : ' does ', html('b', {}, 'nothing'),
            idled ? ` (idling ${idled.why}).` : ': no action is both allowed and proposed.'
          ],
      rest && ` It runs ${rest} too.`,
      diedAt !== undefined ? ` It died at ${clock(diedAt)}.` :
                             gone && ' It has since left the game.');
}
