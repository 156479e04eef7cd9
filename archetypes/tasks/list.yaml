# For the arena's list and inverted_list. The right action is a0 if b0 and b1; else a1 if b2; else
# a2 if b3 and not b4; else a3. The other five bits mean nothing.
name: list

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
  b8: bool
  b9: bool

actions:
  a0: {uses: [hands]}
  a1: {uses: [hands]}
  a2: {uses: [hands]}
  a3: {uses: [hands]}

motivations:
  winning:
    signal: score
    rules:
      - {do: a0}
      - {do: a1}
      - {do: a2}
      - {do: a3}
