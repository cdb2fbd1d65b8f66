id: no-sales-talk
check: wording
severity: warning
title: A summary praises the tool instead of describing it.
why: Praise costs tokens on every turn, and matches no request.
message: the summary says “{match}”
fix: Say what the tool does, and drop the praise.
options:
  field: summary
  forbid: [powerful, seamless, best in class]
  forbid_patterns: ['\bblazing(ly)? fast\b']
