// The page of one archetype: how it stands against its baseline, and what it has learned.
/* global html, format, table, watch, put, card, notice, picker, npcLink, ratio, sentence,
   curvesCard */
/* exported showArchetype */
'use strict';

const SLOW_MS = 2000;
const CLEAR_VOTE = 1;  // A learned strength that changes the odds by about 7 to 1.
const CLEAR_EVIDENCE = 2;
const MOST_LESSONS = 8;

function leadSentence({name, need, learning: {learned, baseline, confidence}}) {
  const named = html('b', {}, name);
  if (learned === 0 && baseline === 0) return sentence(named, ': too early to say.');
  const gain = (learned - baseline) * (need ? -1 : 1);
  const sure = Math.max(confidence, 1 - confidence);
  const measure = need ? 'a need of' : 'a reward in a game hour of';
  const figures = `, with ${measure} ${format(learned)} against ${format(baseline)}.`;
  if (sure < 0.9) return sentence(named, ': not yet told apart from its baseline', figures);
  const size = baseline === 0 ? '' : `${ratio(Math.abs(gain / baseline))} `;
  const [kind, word] = gain > 0 ? ['good', 'better'] : ['bad', 'worse'];
  return sentence(
      named, ': ', html('span', {class: kind}, `${size}${word} than its baseline`), figures,
      ` Its brains are ${ratio(Math.min(sure, 0.99))} sure.`);
}

function standing({motivations, play}) {
  return [
    motivations.map(leadSentence),
    html(
        'p', {},
        `The baseline has had ${ratio(play.baselineShare)} of the play. Fallbacks to it: ${
            format(play.fallbacks)}.`),
  ];
}

function lessons({motivations}) {
  const all = motivations.flatMap(({name, rules}) => rules.map((rule) => ({...rule, motive: name})))
                  .filter((rule) => Math.abs(rule.learned) >= CLEAR_VOTE && rule.use > 0)
                  .sort((a, b) => b.evidence - a.evidence);
  if (all.length === 0) return sentence('Nothing yet that would change its choices much.');
  const lesson = ({text, action, when, learned, evidence, motive}) => {
    const condition = text.slice(0, text.lastIndexOf(` then ${action}`));
    return sentence(
        when.length === 0 ? 'In general' : `I${condition.slice(1)}`, ', it has come to ',
        html('b', {}, `${learned > 0 ? 'favour' : 'avoid'} ${action}`), `, for ${motive}. `,
        html(
            'span', {class: 'faint'}, `By ${format(Math.abs(learned))}`,
            evidence >= CLEAR_EVIDENCE ? `, at ${format(evidence)} standard errors.` :
                                         ', which may be noise.'));
  };
  return all.slice(0, MOST_LESSONS).map(lesson);
}

function trialsOf({trials}) {
  if (!trials)
    return sentence('This brain has run none. Trials need a shared brain with many members.');
  return [
    sentence(`Variations tried: ${trials.tried}. Racing now: ${trials.racing}, in ${
        ratio(trials.share)} of its play. Adopted: ${trials.adoptions.length}.`),
    trials.adoptions.map(({line}) => sentence(line)),
  ];
}

function rolloutOf({rollout}) {
  if (!rollout) return sentence('There has been none.');
  const states = {
    STATE_RUNNING: `is being rolled out to ${ratio(rollout.share)} of the spawns.`,
    STATE_FINISHED: 'was rolled out to all.',
    STATE_ABORTED: 'was being rolled out, and an operator undid that.',
    STATE_FAILED: 'proved worse in its rollout, which undid itself.',
  };
  const row = ({name, candidate, incumbent, error}) =>
      [name, format(candidate), format(incumbent), error === undefined ? 'too few' : format(error)];
  return [
    sentence(
        npcLink(rollout.brain),
        ` ${states[rollout.state]} With ${rollout.candidates} spawns against ${
            rollout.incumbents}, its lead is ${format(rollout.lead)} standard errors.`),
    rollout.motivations.length > 0 &&
        table(
            [['Motivation'], ['With it', 'number'], ['Without', 'number'], ['Error', 'number']],
            rollout.motivations.map(row)),
  ];
}

function imitationOf({agreement: {frames, agreed, disagreements}}) {
  if (Number(frames) === 0) return sentence('Its brains have not watched the game\u2019s own AI.');
  const row = ({text, when, frames: count}) => [text, when.join(', '), format(Number(count))];
  return [
    sentence(`Its brains would have done as the game\u2019s own AI did in ${
        ratio(agreed / frames)} of ${format(Number(frames))} frames.`),
    disagreements.length > 0 &&
        table(
            [['They differ'], ['When'], ['Frames', 'number']], disagreements.slice(0, 5).map(row)),
  ];
}

function difficultyOf({difficulty, play: {wins, losses, skill}}) {
  const played = wins + losses === 0 ?
      'The game has sent no outcome.' :
      `Its NPCs have won ${ratio(wins / (wins + losses))} of ${
          format(wins + losses)} encounters, at a mean skill of ${format(skill)}.`;
  return sentence(
      difficulty === null ? 'It has no target. ' : `It should win ${ratio(difficulty)}. `, played);
}

function showArchetype(main, name) {
  document.title = `${name} \u00b7 mhics inspector`;
  const [curves, lead, learned, trials, rollout, imitation, difficulty] = [
    'curves', 'lead', 'learned', 'trials', 'rollout', 'imitation', 'difficulty'
  ].map((id) => html('div', {id}));
  const brain = picker('Brain', () => reloadBrain());
  const pair = (...cards) => html('div', {class: 'pair even'}, cards);
  const cards = html(
      'div', {},
      pair(
          card('Against its baseline', [], 'As its brains in play measure it, on average.', lead),
          card('What it has learned', brain.element, 'The best-founded first.', learned)),
      curves, pair(card('Trials', [], '', trials), card('Rollout', [], '', rollout)),
      pair(card('Imitation', [], '', imitation), card('Difficulty', [], '', difficulty)));
  put(main, html('h1', {}, name), cards);

  watch('overview', () => ({}), ({body}) => {
    const archetype = body.archetypes.find((one) => one.name === name);
    if (!archetype) return put(cards, html('section', {}, notice('No such archetype')));
    put(curves, curvesCard(archetype, 'Learning curves'));
    put(lead, standing(archetype));
    put(difficulty, difficultyOf(archetype));
  }, SLOW_MS);
  watch('archetype', () => ({name}), ({status, body}) => {
    put(rollout, status === 200 ? rolloutOf(body) : sentence(body.error));
    put(imitation, status === 200 ? imitationOf(body) : sentence(body.error));
  }, SLOW_MS);
  let reloadBrain = null;
  watch('brains', () => ({archetype: name}), ({body: {brains = []}}) => {
    const before = brain.value();
    const busiest =
        [...brains].sort((a, b) => b.members - a.members || b.ruleCount - a.ruleCount)[0];
    if (!busiest)
      return [learned, trials].forEach((one) => put(one, sentence('It has no brain yet.')));
    brain.offer(brains.map(({id}) => [id, id]), before || busiest.id);
    if (reloadBrain && brain.value() !== before) reloadBrain();
    reloadBrain = reloadBrain || watch('npc', () => ({id: brain.value()}), ({body}) => {
                    put(learned, body.brain ? lessons(body.brain) : sentence(body.error));
                    put(trials, body.brain && trialsOf(body.brain));
                  }, SLOW_MS);
  }, SLOW_MS);
}
