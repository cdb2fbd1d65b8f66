bad:
  - {tools: {name: wx_lookup, description: Runs a met query.}, says: only `met`}
good:
  - name: wx_lookup
    description: Runs a met query.
    inputSchema: {type: object, properties: {q: {description: The town whose forecast is wanted.}}}
  - {name: list_buckets, description: List available S3 buckets.}
  - {name: wx, description: 天气}
