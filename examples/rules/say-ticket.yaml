id: say-ticket
check: wording
severity: warning
title: A summary calls a ticket something else.
why: A model takes two words for two things.
message: the summary says “{match}”
fix: Say “ticket”, as the other tools do.
options:
  field: summary
  forbid: [case, cases, support request]
  forbid_patterns: ['\bexisting (issue|task)\b']
