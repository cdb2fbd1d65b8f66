id: unresolved-ref
severity: warning
check: reading-defect
title: An OpenAPI `$ref` could not be followed.
why: >-
  Whatever it points at is missing from the tools and their token counts. toolcat never fetches a remote reference,
  and follows none out of the repository or the given folder.
fix: Correct the reference, or bundle what it points at into the repository.
message: "{cause}"
options:
  defect: unresolved-ref
examples:
  bad:
    - document:
        openapi: 3.1.0
        paths: {/pets: {get: {parameters: [{$ref: "https://example.com/common.yaml#/limit"}]}}}
  good:
    - document:
        openapi: 3.1.0
        paths: {/pets: {get: {parameters: [{$ref: "#/components/parameters/limit"}]}}}
        components: {parameters: {limit: {name: limit, in: query}}}
