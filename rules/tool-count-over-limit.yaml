id: tool-count-over-limit
title: A catalog has more tools than a client accepts.
why: The request is refused, or the client leaves tools out. Severity depends on `--target`.
fix: Send a subset in each request, or split the server. `toolcat groups` proposes a split.
message: "{count} tools are over the limit of {targets}; at most {most} fit"
examples:
  bad:
    - target: anthropic-strict
      tools: [{name: a}, {name: b}, {name: c}, {name: d}, {name: e}, {name: f}, {name: g}, {name: h}, {name: i},
        {name: j}, {name: k}, {name: l}, {name: m}, {name: n}, {name: o}, {name: p}, {name: q}, {name: r}, {name: s},
        {name: t}, {name: u}]
  good:
    - target: anthropic-strict
      tools: [{name: a}, {name: b}]
