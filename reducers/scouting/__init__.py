"""A team or a player over many matches. It has no reducer: it reads the others' tables.

`subject.find` finds who is meant, and `report.sections` gives the page. Each figure stands beside
the number of matches that it rests on, and the page itself says how the figure is reached.

- Record: wins and losses, by side, first or second pick, length and opponent.
- Bans and picks: theirs and those against them, by phase, with their record in those matches. The
  eight most chosen heroes are shown, and up to three more for each phase.
- Players: each one's position and heroes, with the major items of at least half a hero's matches.
- Lanes: their lead in the safe lane, mid and the off lane, by the sums of the laning report.
- Wards: for each side and stretch of time, how many were placed and killed, on the newest map.
- Smokes: theirs and their opponents', and how many had more kills than deaths in the next minute.
- Roshan: who kills him, who takes the first and when, the record then, and who gets the Aegis.
- Matches: each one's opponent, result, id, date and heroes.

A match that is cut short, damaged or recorded from after the horn is listed and marked. It counts
only among the bans and picks, and only if all ten picks are there and each choice has its side and
phase. A whole match that lacks a table, as one without a combat log does, is left out of the
figures that need it.

A player's page has all their heroes, their own lane, figures and wards, and the smokes that they
used or joined. The record, the draft and Roshan are their team's.
"""
