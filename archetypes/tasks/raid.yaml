# For the arena's raid: a battle priest holds a doorway against three monsters at a time. The rules
# only say that each ability exists; when to use it, and on whom, is left to be learned.
name: raid

resources: [hands, voice]

perceptions:
  health: {bands: [low, medium, high], cuts: [35, 70]}
  empowered: bool # Fireballs do double damage.
  raining: bool # Means nothing.

target_perceptions:
  kind: [brute, caster, imp] # Fire does not hurt an imp.
  casting: bool
  shielded: bool # Strikes do not get through.
  health: {bands: [weak, sound], cuts: [21]}

actions:
  strike: {uses: [hands], target: true}
  fireball: {uses: [hands, voice], target: true, cooldown: 8}
  interrupt: {uses: [voice], target: true, cooldown: 6}
  heal: {uses: [hands, voice], cooldown: 12}

motivations:
  glory:
    signal: score # own: 1 a kill; rival: 3 a death
    rules:
      - {do: strike}
      - {do: fireball}
      - {do: interrupt}
      - {do: heal}
