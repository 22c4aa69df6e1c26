default_inputs:
  holding:
    # The real flights are reported apart from the simulated airport.
    flights: [sample:simulated_airport, sample:quickstart, sample:belevingsvlucht]
    metars: sample:simulated_airport
    regulations: sample:simulated_airport
    airport: null
    aircraft: null
    runways: null
    reference_times: null
    holding_table: null

holding:
  # combined: closed laps, with traffic's network vouching for doubtful ones. network: its windows alone, as in the paper.
  detector: combined
  # A holding belongs to its flight's arrival airport within this distance, as in the paper.
  max_distance_nm: 75.0

  fuel:
    # An aircraft with no mass in `aircraft` weighs this share of its greatest landing mass.
    landing_mass_share: 0.9
    # Types to fly as another of like size, in place of their class's rate or of no fuel.
    stand_ins: {CRJ7: CRJ9, CRJX: CRJ9, GL5T: GLF5, GL7T: GLF5, GLEX: GLF5, GLF6: GLF5, MD88: MD82}

  terminal_area:
    # EUROCONTROL's 40 NM. Use 100 where the stacks lie further out, as at Hong Kong.
    radius_nm: 40.0
    # One unimpeded time from that edge to landing, for every arrival that the input `reference_times` does not cover.
    reference_s: null
    # While that is null, each entry sector and runway has its own: this percentile of its transit times,
    reference_percentile: 5.0
    # if this many flights are at or under it. Both are the PRU's, of 2023. With fewer, the time is estimated.
    fewest_unimpeded: 20

  # EUROCONTROL, Standard Inputs for Economic Analyses 10.0.1 (May 2025).
  prices:
    # Of arrival delay under 30 minutes, at 2022 prices, over all types of aircraft. It includes the fuel.
    delay_eur_per_min: 84.0
    fuel_eur_per_kg: 0.84
    co2_eur_per_t: 129.0

  weather:
    # A report further than this from a period's middle is stale. Hourly reports are within 30 minutes.
    max_age_min: 45.0
    # For reports with no date: the month of the earliest, as "2024-02". While null, the one that fits the flights.
    metar_month: null
    # Weather this far from its fifth nearest training period has cause `unknown`. One is 3 m/s of wind,
    # or a factor of 1.6 in visibility.
    unlike_beyond: 1.25

  learning:
    # calibrated: monotone trees, tuned and calibrated by cross-validation. paper: self-trained LightGBM.
    method: calibrated
    # With fewer regulated periods of either cause, nothing is learnt.
    fewest_of_each_cause: 20
    # Held out: the latest days or, from a table with no dates, a stratified draw.
    test_share: 0.1
    # The seed of that draw. 42 gives the paper's split.
    split_seed: 42
    # How many draws are scored. The model is that of the first.
    splits: 3
    # Models fitted to bootstrap samples, for the intervals of the shares.
    resamples: 20

  # All as in the paper.
  paper:
    # Self-training labels a period when one cause is this likely.
    threshold: 0.75
    # Of the tree, and of each of LightGBM's.
    max_depth: 10
    min_samples_leaf: 25
    # LightGBM's trees, and the leaves of each.
    trees: 60
    leaves: 16
    # Birch, on the Shapley values of the periods labelled weather. Its threshold is in their units.
    clusters: 6
    birch_threshold: 0.25
