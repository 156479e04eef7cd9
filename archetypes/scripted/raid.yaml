# The arena's raid with strengths set by hand, after its best script. `mhics arena raid --archetype`
# plays it, to show what learning does to rules that are good already.
name: raid

resources: [hands, voice]

perceptions:
  health: {bands: [low, medium, high], cuts: [35, 70]}
  empowered: bool
  raining: bool

target_perceptions:
  kind: [brute, caster, imp]
  casting: bool
  shielded: bool
  health: {bands: [weak, sound], cuts: [21]}

actions:
  strike: {uses: [hands], target: true}
  fireball: {uses: [hands, voice], target: true, cooldown: 8, commit: 2}
  interrupt: {uses: [voice], target: true, cooldown: 6, commit: 1}
  heal: {uses: [hands, voice], cooldown: 12, commit: 3}

motivations:
  glory:
    signal: score
    rules:
      - {when: {target.casting: true}, do: interrupt, strength: 12}
      - {when: {health: low}, do: heal, strength: 10}
      - {when: {target.kind: {not: imp}, target.health: sound}, do: fireball, strength: 8}
      - {when: {target.kind: {not: imp}, target.health: weak}, do: fireball, strength: 6}
      - {when: {target.shielded: false, target.health: weak}, do: strike, strength: 4}
      - {when: {target.shielded: false, target.health: sound}, do: strike, strength: 2}
      - {when: {health: medium}, do: heal, strength: 0}
