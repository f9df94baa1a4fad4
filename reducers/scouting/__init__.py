"""A team or a player over many matches. It has no reducer: it reads the others' tables.

`subject.find` finds who is meant, and `report.sections` gives the page. Each figure stands beside
the number of matches that it rests on, and the page itself says how the figure is reached.

A match that is cut short, damaged or recorded from after the horn is listed and marked. It counts
only among the bans and picks, and only if all ten picks are there and each choice has its side and
phase. A whole match that lacks a table, as one without a combat log does, is left out of the
figures that need it.

A player's page has all their heroes, their own lane, figures and wards, and the smokes that they
used or joined. The record, the draft and Roshan are their team's.
"""
