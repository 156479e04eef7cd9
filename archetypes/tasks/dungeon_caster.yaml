name: dungeon_caster

resources: [body]

perceptions:
  health: number # Percent.
  mana: number
  from_home: number # Yards.

target_perceptions:
  enemy: bool
  role: [tank, healer, caster, rogue]
  health: number
  distance: number
  threat: number
  casting: bool
  attacking: [tank, healer, caster, rogue, nobody]

actions:
  chase: {uses: [body], target: true}
  go_home: {uses: [body]}
  bolt: {uses: [body], target: true}
  wand: {uses: [body], target: true}
  counterspell: {uses: [body], target: true, cooldown: 20}
  volley: {uses: [body]}

motivations:
  output: {signal: score}
