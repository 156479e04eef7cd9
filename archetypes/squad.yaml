# The soldier, told its place in the team as the arena's scripts are, so that roles can differ.
name: squad
extends: soldier

perceptions:
  slot: {bands: [first, other], cuts: [1]}
