// Changes to what an NPC perceived, for the server to decide on again. No brain is touched.
/* global html, ask, put, chip, picker */
/* exported whatIfForm */
'use strict';

// Calls `change` with the list of Suppositions whenever that changes.
function whatIfForm(change) {
  const values = html('datalist', {id: 'values'});
  const value = html('input', {
    'id': 'supposed',
    'list': 'values',
    'aria-label': 'Value',
    'placeholder': 'Value',
    'autocomplete': 'off',
    'required': '',
  });
  const made = html('span', {class: 'chips'});
  const supposed = new Map();
  let archetype = null;
  let known = {};
  const suggest = () => {
    const {perception, target} = JSON.parse(which.value() || '{}');
    const list = (target === undefined ? known.perceptions : known.targetPerceptions) || [];
    const found = list.find(({name}) => name === perception);
    put(values, found && found.values.map((name) => html('option', {value: name})));
  };
  const which = picker('What if', suggest);
  const nameOf = ({perception, target}) =>
      target === undefined ? perception : `${perception} of ${target}`;
  const list = () => {
    put(made, [...supposed.values()].map((one) => chip(`${nameOf(one)} = ${one.value}`, 'on')));
    clear.hidden = supposed.size === 0;
  };
  const reset = () => {
    supposed.clear();
    list();
  };
  const clear = html(
      'button', {
        type: 'button',
        hidden: '',
        click() {
          reset();
          change([]);
        }
      },
      'As it was');
  const submit = (event) => {
    event.preventDefault();
    supposed.set(which.value(), {...JSON.parse(which.value()), value: value.value});
    list();
    change([...supposed.values()]);
  };
  const element = html(
      'form', {class: 'row', submit}, which.element, html('span', {class: 'faint'}, 'had been'),
      value, values, html('button', {}, 'Try'), clear, made);
  return {
    element,
    reset,
    async show(decision, logged) {
      const all = [
        ...decision.perceptions.map(({name}) => ({perception: name})),
        ...decision.targets.flatMap(
            ({id, perceptions}) => perceptions.map(({name}) => ({perception: name, target: id}))),
      ];
      element.hidden = !logged || all.length === 0;
      if (!element.contains(document.activeElement)) {
        which.offer(all.map((one) => [JSON.stringify(one), nameOf(one)]));
      }
      if (archetype !== decision.archetype) {
        archetype = decision.archetype;
        known = (await ask('archetype', {name: archetype})).body;
      }
      suggest();
    },
  };
}
