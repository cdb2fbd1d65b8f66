openapi: 3.0.3
info:
  title: Bike Share API
  version: 1.4.0
  description: Find a bike, ride it across town and pay for the trip.
servers:
  - url: https://bikes.example.com/v1
tags:
  - name: stations
    description: Docking stations and the areas they serve.
  - name: bikes
    description: The fleet, its condition and its repairs.
  - name: rides
    description: Reservations and trips, from unlocking to docking.
  - name: accounts
    description: Rider profiles, passes and promotional credit.

paths:
  /stations:
    get:
      tags: [stations]
      operationId: findStations
      summary: Find docking stations within walking distance of a point
      parameters:
        - name: lat
          in: query
          required: true
          description: Latitude in decimal degrees.
          schema: {type: number, minimum: -90, maximum: 90}
        - name: lon
          in: query
          required: true
          description: Longitude in decimal degrees.
          schema: {type: number, minimum: -180, maximum: 180}
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": {description: "Stations, nearest first."}
  /stations/{stationId}:
    parameters:
      - $ref: "#/components/parameters/StationId"
    get:
      tags: [stations]
      operationId: getStation
      summary: Show a station's address, ready bikes and free docks
      responses:
        "200": {description: The station.}
  /stations/{stationId}/dock-count:
    parameters:
      - $ref: "#/components/parameters/StationId"
    get:
      tags: [stations]
      operationId: countDocks
      deprecated: true
      summary: Count the empty docks at a station
      description: Refreshed only hourly. Use getStation for live figures.
      responses:
        "200": {description: The count.}
  /zones:
    post:
      tags: [stations]
      operationId: createZone
      summary: Define a service area and the smaller zones inside it
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Zone"
      responses:
        "201": {description: The new zone.}

  /bikes:
    get:
      tags: [bikes]
      operationId: listBikes
      summary: Takes kind (string, optional), minCharge (integer, 0 to 100) and limit
      parameters:
        - name: kind
          in: query
          description: Only bikes of this kind.
          schema:
            $ref: "#/components/schemas/BikeKind"
        - name: minCharge
          in: query
          description: Lowest acceptable battery percentage.
          schema: {type: integer, minimum: 0, maximum: 100}
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": {description: Matching bikes.}
  /bikes/{bikeId}:
    parameters:
      - $ref: "#/components/parameters/BikeId"
    get:
      tags: [bikes]
      operationId: getBike
      summary: Check one bike's location, battery and condition
      responses:
        "200": {description: The bike.}
    delete:
      tags: [bikes]
      operationId: retireBike
      summary: Remove a lost or worn-out bike from the fleet for good
      responses:
        "204": {description: Retired.}
  /bikes/{bikeId}/damage-reports:
    parameters:
      - $ref: "#/components/parameters/BikeId"
    post:
      tags: [bikes]
      operationId: reportDamage
      summary: Report a broken part, with a photo for the mechanics
      description: The bike cannot be hired until it has been inspected.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [part]
              properties:
                part:
                  type: string
                  description: The part that needs attention.
                  enum: [brakes, chain, lights, saddle, tire, other]
                photo:
                  type: string
                  format: binary
                  description: A picture of the damage, up to 5 MB.
            encoding:
              photo:
                contentType: image/jpeg, image/png
      responses:
        "201": {description: Report filed.}

  /reservations:
    post:
      tags: [rides]
      operationId: reserveBike
      summary: Hold a bike at a station for ten minutes
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [stationId, kind]
              properties:
                stationId: {type: string, description: Station where the bike should wait.}
                kind:
                  $ref: "#/components/schemas/BikeKind"
      responses:
        "201": {description: The reservation.}
  /rides:
    get:
      tags: [rides]
      summary: List the rider's past trips, newest first
      parameters:
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": {description: Past trips.}
    post:
      tags: [rides]
      operationId: startRide
      summary: Release a bike from its dock and start the fare clock
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [bikeId]
              properties:
                bikeId: {type: string, description: Number printed on the frame.}
                reservationId:
                  type: string
                  nullable: true
                  description: The hold being claimed, or null if there is none.
      responses:
        "201": {description: The ride.}
  /rides/{rideId}/end:
    parameters:
      - $ref: "#/components/parameters/RideId"
    post:
      tags: [rides]
      operationId: endRide
      summary: Finish a trip and charge the fare
      description: Use it when the dock did not register the bike's return.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Point"
      responses:
        "200": {description: The final fare.}
  /rides/{rideId}/receipt:
    parameters:
      - $ref: "#/components/parameters/RideId"
    get:
      tags: [rides]
      operationId: getReceipt
      responses:
        "200": {description: The receipt.}

  /account:
    patch:
      tags: [accounts]
      operationId: updateProfile
      summary: Change the rider's contact details
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                email: {type: string, format: email, description: Where receipts are sent.}
                phone:
                  type: string
                  nullable: true
                  description: Number for text alerts; null removes it.
      responses:
        "200": {description: The profile.}
  /account/passes:
    post:
      tags: [accounts]
      operationId: buyPass
      summary: Buy a day, month or year pass with the saved card
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [period]
              properties:
                period:
                  type: string
                  description: How long the pass lasts.
                  enum: [day, month, year]
                autoRenew: {type: boolean, default: false, description: Buy another when it expires.}
      responses:
        "201": {description: The pass.}
  /account/vouchers:
    post:
      tags: [accounts]
      operationId: redeemVoucher
      summary: Exchange a promotional code for riding credit
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [code]
              properties:
                code: {type: string, description: The code printed on the voucher.}
      responses:
        "200": {description: The new balance.}

components:
  parameters:
    StationId:
      name: stationId
      in: path
      required: true
      description: Code shown on the station's sign.
      schema: {type: string}
    BikeId:
      name: bikeId
      in: path
      required: true
      description: Number printed on the frame.
      schema: {type: string}
    RideId:
      name: rideId
      in: path
      required: true
      description: ID returned when the ride began.
      schema: {type: string, format: uuid}
    Limit:
      name: limit
      in: query
      description: Most results to return.
      schema: {type: integer, minimum: 1, maximum: 100, default: 20}
  schemas:
    BikeKind:
      type: string
      description: Style of bike.
      enum: [classic, electric, cargo]
    Point:
      type: object
      description: A position on the map.
      required: [lat, lon]
      properties:
        lat: {type: number, description: Latitude in decimal degrees.}
        lon: {type: number, description: Longitude in decimal degrees.}
    Zone:
      type: object
      required: [name, boundary]
      properties:
        name: {type: string, description: Label shown on the map.}
        boundary:
          type: array
          description: Corners of the zone, in clockwise order.
          minItems: 3
          items:
            $ref: "#/components/schemas/Point"
        speedLimitKph:
          type: integer
          nullable: true
          description: Speed at which motors cut out; null inherits the enclosing zone's.
        subzones:
          type: array
          description: Areas inside this one that have their own rules.
          items:
            $ref: "#/components/schemas/Zone"
