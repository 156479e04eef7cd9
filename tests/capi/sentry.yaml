# Frozen and without noise, so that each fact of a frame has one visible effect.
name: sentry
resources: [legs, voice, eyes]
perceptions:
  alarm: bool
  shift: [day, night]
  health: {bands: [low, high], cuts: [50]}
target_perceptions:
  hostile: bool
  kind: [wolf, thief]
  distance: {bands: [near, far], cuts: [10]}
actions:
  patrol: {uses: [legs, eyes]}
  dormir_à_l'abri: {uses: [legs], cooldown: 100}
  shout: {uses: [voice]}
  chase: {uses: [legs], target: true, cooldown: 100}
motivations:
  duty:
    signal: score
    rules:
      - {when: {shift: day, health: high}, do: patrol, strength: 0.1}
      - {when: {alarm: true}, do: shout}
      - {when: {target.hostile: true, target.kind: thief, target.distance: near}, do: chase, strength: 5}
  rest:
    signal: need
    rules:
      - {when: {shift: night}, do: dormir_à_l'abri}
learning: {mode: frozen, exploration: 0}
