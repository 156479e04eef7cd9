# A mage with three spells. Its rules only say that each exists; which hurts what is for it to learn.
name: mage

resources: [hands]

perceptions:
  raining: bool

target_perceptions:
  kind: [troll, imp, golem]

actions:
  fire: {uses: [hands], target: true}
  frost: {uses: [hands], target: true}
  lightning: {uses: [hands], target: true}

motivations:
  glory:
    signal: score # own: monsters slain
    rules:
      - {do: fire}
      - {do: frost}
      - {do: lightning}

learning: {horizon: 4}
