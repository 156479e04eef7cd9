name: guard
resources: [legs]
perceptions:
  shift: [day, night, alarm]
  health: {bands: [low, high], cuts: [50]}
target_perceptions:
  hostile: bool
actions:
  patrol: {uses: [legs]}
  sleep: {uses: [legs]}
  chase: {uses: [legs], target: true}
motivations:
  duty:
    signal: score
    rules:
      - {when: {shift: day}, do: patrol}
      - {when: {shift: night}, do: sleep}
      - {when: {shift: alarm, target.hostile: true}, do: chase}
  rest:
    signal: need
learning: {mode: frozen, exploration: 0}
