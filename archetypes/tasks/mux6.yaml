# For the arena's mux6. The address in b0 and b1, high bit first, picks one of b2 to b5, whose value
# is the right action. The last two bits mean nothing.
name: mux6

resources: [hands]

perceptions:
  b0: bool
  b1: bool
  b2: bool
  b3: bool
  b4: bool
  b5: bool
  b6: bool
  b7: bool

actions:
  a0: {uses: [hands]}
  a1: {uses: [hands]}

motivations:
  winning:
    signal: score
    rules:
      - {do: a0}
      - {do: a1}
