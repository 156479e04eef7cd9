# Knows nothing at first: which bin pays for which colour is up to the test.
name: sorter
resources: [hands, voice]
perceptions:
  red: bool
actions:
  left: {uses: [hands]}
  right: {uses: [hands]}
  sing: {uses: [voice], commit: 4, cooldown: 9, never: [{red: true}]}
  hum: {uses: [voice], commit: 3}
motivations:
  pay:
    signal: score
    rules:
      - {when: {red: true}, do: left}
      - {when: {red: true}, do: right}
      - {when: {red: false}, do: left}
      - {when: {red: false}, do: right}
      - {do: sing}
      - {do: hum}
learning: {horizon: 2}
