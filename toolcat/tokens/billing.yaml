# What providers bill for tool definitions. `overhead` is added once to a request that has tools.

openai:
  date: "2026-12-25"
  sources:
    - https://github.com/openai/openai-cookbook/blob/main/examples/How_to_count_tokens_with_tiktoken.ipynb
  default: gpt-4o
  formula: {properties: 3, property: 3, enum: -3, enum_value: 3}
  models:
    gpt-4o: {encoding: o200k_base, function: 7, overhead: 12}
    gpt-4o-mini: {encoding: o200k_base, function: 7, overhead: 12}
    gpt-4: {encoding: cl100k_base, function: 10, overhead: 12}
    gpt-3.5-turbo: {encoding: cl100k_base, function: 10, overhead: 12}

anthropic:
  date: "2026-12-25"
  sources:
    - https://platform.claude.com/docs/en/agents-and-tools/tool-use/overview
    - https://platform.claude.com/docs/en/build-with-claude/token-counting
    - https://playcode.io/blog/real-price-of-frontier-models
    - https://github.com/sammcj/ingest/pull/65
  default: opus-5
  encoding: o200k_base
  # Reported for prose (low) and code (high). None is published for tool definitions.
  ratios:
    before-4.7: [1.05, 1.32]
    from-4.7: [1.40, 1.73]
  # Overheads are for a `tool_choice` of `auto` or `none`. Those of the 5.5 models are second-hand.
  models:
    opus-5.5: {tokenizer: from-4.7, overhead: 286}
    sonnet-5.5: {tokenizer: from-4.7, overhead: 286}
    haiku-5.5: {tokenizer: from-4.7, overhead: 286}
    opus-5: {tokenizer: from-4.7, overhead: 286}
    sonnet-5: {tokenizer: from-4.7, overhead: 354}
    opus-4.8: {tokenizer: from-4.7, overhead: 290}
    opus-4.7: {tokenizer: from-4.7, overhead: 675}
    opus-4.6: {tokenizer: before-4.7, overhead: 497}
    sonnet-4.6: {tokenizer: before-4.7, overhead: 497}
    opus-4.5: {tokenizer: before-4.7, overhead: 496}
    sonnet-4.5: {tokenizer: before-4.7, overhead: 496}
    haiku-4.5: {tokenizer: before-4.7, overhead: 496}
