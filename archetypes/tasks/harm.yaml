# For the arena's harm. The designer was wrong to propose `shout`: it only ever costs score, and no
# other action competes for the voice.
name: harm

resources: [hands, voice]

perceptions:
  windy: bool # Means nothing.
  cloudy: bool # Means nothing.

actions:
  work: {uses: [hands]}
  shout: {uses: [voice]}

motivations:
  winning:
    signal: score
    rules:
      - {do: work}
      - {do: shout}
