# A villager who earns a living, eats, and keeps out of the rain and away from trouble.
# A small archetype to copy from; docs/archetypes.md explains every key.
name: villager

resources: [legs, hands]

perceptions:
  raining: bool
  place: [home, field, market]
  gold: {bands: [poor, fine, rich], cuts: [10, 100], hysteresis: 2}

target_perceptions:
  hostile: bool

actions:
  work: {uses: [legs, hands], commit: 5}
  eat: {uses: [hands], never: [{place: field}]}
  go_home: {uses: [legs], commit: 3}
  go_to_market: {uses: [legs], commit: 3}
  greet: {uses: [hands], target: true, cooldown: 30, never: [{target.hostile: true}]}
  flee_from: {uses: [legs], target: true, commit: 2}

motivations:
  hunger:
    signal: need # 0 after a meal, 1 when starving
    rules:
      - {when: {place: [home, market], gold: {not: poor}}, do: eat}
      - {when: {place: field, gold: {not: poor}}, do: go_to_market}
      - {name: earn_a_meal, when: {gold: poor}, do: work}
  wealth:
    signal: score # own: all the gold ever earned
    personality: 0.7
    rules:
      - {when: {raining: false}, do: work}
  comfort:
    signal: need # rises when wet, lonely or threatened
    personality: 0.5
    rules:
      - {when: {raining: true, place: {not: home}}, do: go_home}
      - {when: {target.hostile: false}, do: greet}
      - {when: {target.hostile: true}, do: flee_from, priority: 1} # Whatever else it wants.
