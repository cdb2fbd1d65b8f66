id: summary-too-long
severity: note
title: A summary is too long for an index.
why: >-
  When tools load on demand, every summary stays in context on every turn; the rest of the description comes only with
  the tool.
fix: Keep the purpose and the occasion in the opening, and put the rest after a blank line.
message: the name and summary take {tokens} tokens, more than {limit}
shared: the name and summary take more than {limit} tokens each, {total_tokens} in all
options:
  max_tokens: 40
examples:
  bad:
    - name: water_bed
      description: >-
        Irrigate a bed when its soil has dried out, by opening the valve nearest to it, waiting for the pressure to
        settle, running the drip line until the probe reads damp, and closing the valve again. The pump controller
        records every run in the garden's journal.
  good:
    - {name: water_bed, description: Irrigate a bed when its soil has dried out.}
