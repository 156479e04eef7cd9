name: dungeon_healer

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
  heal: {uses: [body], target: true}
  flash_heal: {uses: [body], target: true}
  smite: {uses: [body], target: true}
  wand: {uses: [body], target: true}

motivations:
  output: {signal: score}
