# Every choice is a matter of priority, so replies do not depend on where they are decided.
name: ogre
resources: [body]
target_perceptions: {hp: number}
memory: {mood: [calm, angry, spent]}
timers: {fight: {since: reset}, rested: {since: slam}}
actions:
  swing: {uses: [body], target: true, timeout: 5}
  warn: {uses: [body]}
  slam: {uses: [body], target: true}
  combo: {steps: [warn, warn, slam], requires: {rested: {at_least: 3}}}
  roar: {uses: [body], sets: {mood: angry}}
  pant: {uses: [body]}
  frenzy: {steps: [combo, pant], cooldown: 9}
  give_up: {uses: [body], sets: {mood: spent}}
motivations:
  menace:
    signal: score
    rules:
      - {when: {mood: {not: spent}}, do: swing, pick: {min: target.hp}, priority: 1}
      - {when: {mood: calm}, do: combo, pick: {max: target.hp}, priority: 2}
      - {when: {mood: angry}, do: frenzy, pick: {min: target.hp}, priority: 2}
      - {when: {mood: calm, fight: {at_least: 13}}, do: roar, priority: 3}
      - {when: {mood: angry, fight: {at_least: 38}}, do: give_up, priority: 3}
