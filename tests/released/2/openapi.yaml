openapi: 3.1.0
info: {title: Till, version: "1"}
servers: [{url: "https://till.example.com"}]
paths:
  /v1/refunds/{order}:
    post:
      operationId: create_refund
      summary: Give a customer's money back.
      tags: [Refunds]
      parameters:
        - {name: order, in: path, required: true, description: The order's number., schema: {type: string}}
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, properties: {cents: {type: integer, description: How much to return.}}}
  /v1/receipts:
    get: {operationId: list_receipts, summary: List the day's receipts., deprecated: true}
  /v1/staff:
    get: {operationId: list_staff, summary: List who works today.}
