id: hard-to-find
severity: note
title: A tool has too little text for a search to find it.
why: >-
  Tool search matches the words of a request against names, descriptions and parameters. Common verbs, filler and
  abbreviations of one or two letters single nothing out.
fix: Add the words that a user would ask with, and spell out abbreviations.
message: a search has {words} to find it by
shared: a search has too few words to find them by
options:
  min_words: 2
examples:
  bad:
    - {name: wx_lookup, description: Runs a met query.}
  good:
    - {name: wx_lookup, description: "Get the weather forecast for a place: rain, wind and temperature."}
