# How flights are read and cleaned, for every pipeline that takes them.
ingest:
  # Whether 01/02/2024 is 1 February. While null, a file that does not settle it is refused.
  day_first: null
  # A day with more points is stored in several parts. Each core cleans about a quarter as many at a time.
  partition_points: 2000000

  cleaning:
    # Nothing is interpolated across a longer gap. Just over two steps of Flightradar24's 60 s.
    max_gap_s: 130.0
    # After a longer silence, the same aircraft is on a new flight, unless it kept its flight_id and flew on.
    new_flight_after_s: 1800.0
    # An older position is stale. OpenSky repeats the last one for 300 s.
    max_position_age_s: 15.0
    # Anything slower is on the ground, unless it is well above the nearest airport, as a hovering helicopter is.
    min_speed_kt: 45.0

  # A layout maps our names to a table's headings, or positions from 1. The one that matches most is used; add your
  # own in conf/local. Units not given are traffic's: ft, kt and ft/min. See docs/your-data.md.
  layouts:
    traffic:
      columns:
        timestamp: timestamp
        latitude: latitude
        longitude: longitude
        altitude: altitude
        groundspeed: groundspeed
        track: track
        vertical_rate: vertical_rate
        icao24: icao24
        callsign: callsign
        flight_id: flight_id
        typecode: typecode
        origin: origin
        destination: destination
        onground: onground
        position_time: last_position
        squawk: squawk
        selected_altitude: [selected_altitude, selected_mcp]
        fms_altitude: [fms_altitude, selected_fms]
        selected_heading: selected_heading
    opensky:
      columns:
        timestamp: time
        latitude: lat
        longitude: lon
        altitude: baroaltitude
        groundspeed: velocity
        track: heading
        vertical_rate: vertrate
        icao24: icao24
        callsign: callsign
        flight_id: flight_id
        onground: onground
        position_time: lastposupdate
        squawk: squawk
      units: {altitude: m, groundspeed: m/s, vertical_rate: m/s}
    # OpenSky's REST API and its Python client.
    opensky_rest:
      columns:
        timestamp: time_position
        latitude: latitude
        longitude: longitude
        altitude: baro_altitude
        groundspeed: velocity
        track: [true_track, heading]
        vertical_rate: vertical_rate
        icao24: icao24
        callsign: callsign
        onground: on_ground
        squawk: squawk
      units: {altitude: m, groundspeed: m/s, vertical_rate: m/s}
    # The aircraft.json of readsb or dump1090, and readsb's JSON lines. The second names are older.
    readsb:
      columns:
        timestamp: now
        latitude: lat
        longitude: lon
        altitude: [alt_baro, altitude]
        groundspeed: [gs, speed]
        track: track
        vertical_rate: [baro_rate, vert_rate]
        icao24: hex
        callsign: flight
        typecode: t
        position_age: seen_pos
        squawk: squawk
        selected_altitude: [nav_altitude_mcp, nav_altitude]
        fms_altitude: nav_altitude_fms
        selected_heading: nav_heading
    flightradar24:
      columns:
        timestamp: Timestamp
        utc_time: UTC
        position: Position  # "latitude,longitude"
        altitude: Altitude
        groundspeed: Speed
        track: Direction
        callsign: Callsign
    # TU Munich's arrivals at Toulouse: a row for each flight, with lists.
    tum:
      columns:
        timestamp: unix_timestamp
        latitude: latitude
        longitude: longitude
        altitude: altitude
        groundspeed: ground_speed
        track: track
        vertical_rate: vertical_rate
        icao24: icao24
        callsign: callsign
        flight_id: flight_id
        origin: origin
      caveat: Its publisher splined these tracks, so each point already knows a little of its future.
    # HKUST's AirTrafficSim: a file for each flight.
    airtrafficsim:
      columns:
        timestamp: timestamp
        latitude: lat
        longitude: long
        altitude: alt
        groundspeed: gspeed
        track: hangle
        vertical_rate: vertrate
        icao24: icao24
        callsign: Airliner
        typecode: Aircraft_model
        origin: origin
        destination: destination
    # EUROCONTROL's reference trajectories.
    eurocontrol:
      columns:
        timestamp: timestamp
        latitude: latitude
        longitude: longitude
        altitude: altitude
        groundspeed: speed_gnd
        track: track_gnd
        vertical_rate: vert_speed
        flight_id: flight_id
      caveat: Its publisher resampled these tracks, so each point already knows a little of its future.
    # DeepTP's radar tracks. Its `course` and `Speed` describe the next point, so both are derived anew.
    deeptp:
      columns:
        timestamp: Elap_Time
        latitude: Lat
        longitude: Lon
        altitude: Alt
        flight_id: FID
      units: {altitude: FL}
      # Its points are 120 to 300 s apart. For its flights, this takes the place of cleaning.max_gap_s.
      max_gap_s: 310.0
      caveat: Its times are rounded to a minute and its positions to an arc minute, which sets a floor on any error.
    # A layout with no timestamp is a list of flights, joined to the positions by flight_id.
    eurocontrol_flights:
      columns:
        flight_id: flight_id
        icao24: aircraft_address
        callsign: callsign
        typecode: aircraft_type
        origin: adep
        destination: ades
