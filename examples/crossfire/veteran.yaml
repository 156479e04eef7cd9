# The best fixed rules that we found against the soldiers.
name: crossfire_veteran
extends: crossfire_monster

motivations:
  win:
    rules:
      - {do: attack, pick: {min: target.distance}, priority: 1}
      - {do: chase, priority: 1}
      - {when: {health: low}, do: flee, priority: 2}
      - {do: cast, priority: 1}
      - {do: shoot, priority: 1}
