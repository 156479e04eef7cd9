# A monster that leans towards what the stock AI would do, and tries the rest often enough to learn.
name: crossfire_monster

resources: [legs, gaze, voice, bow]

perceptions:
  health: {bands: [low, fair, full], cuts: [30, 70]}
  mana: {bands: [empty, some, plenty], cuts: [15, 50]}
  afraid: bool # The stock AI would run away.
  allies_close: {bands: [none, one, several], cuts: [1, 2]}
  ally_in_line: bool # Towards the enemy that it fights.
  enemies_adjacent: {bands: [none, one, several], cuts: [1, 2]}
  range: {bands: [adjacent, near, far], cuts: [2, 5]} # To the enemy that it fights.
  odds: {bands: [worse, even, better], cuts: [0.8, 1.3]} # Its side's number over theirs.

target_perceptions:
  distance: {bands: [adjacent, near, far], cuts: [2, 5]}
  health: {bands: [low, fair, full], cuts: [30, 70]}
  caster: bool
  after_me: bool

actions:
  attack: {uses: [gaze], target: true}
  keep_enemy: {uses: [gaze]} # Leaves the choice to the stock AI.
  habit: {uses: [legs]} # Moves as its species does under the stock AI.
  chase: {uses: [legs]}
  hold: {uses: [legs]}
  flee: {uses: [legs]}
  regroup: {uses: [legs]}
  cast: {uses: [voice]} # Spells, scrolls and wands.
  hold_spells: {uses: [voice]}
  shoot: {uses: [bow]} # Bows, and skills such as throwing.
  hold_fire: {uses: [bow]}

motivations:
  win:
    signal: score # own: harm to enemies; rival: harm to allies, and its death
    rules:
      - {do: keep_enemy, strength: 1}
      - {do: attack, pick: {min: target.distance}, strength: 0}
      - {do: attack, pick: {min: target.health}, strength: 0}
      - {do: habit, strength: 1}
      - {do: chase, strength: 0}
      - {do: hold, strength: 0}
      - {do: flee, strength: 0}
      - {do: regroup, strength: 0}
      - {do: cast, strength: 1}
      - {do: hold_spells, strength: 0}
      - {do: shoot, strength: 1}
      - {do: hold_fire, strength: 0}

learning: {horizon: 6}
