default_inputs:
  conflict:
    flights: [sample:quickstart, sample:switzerland]
    airspace: null
    runways: null

conflict:
  zone:
    # cylinder, or the paper's ellipsoid.
    shape: cylinder
    # A minimum that you state applies everywhere outside your `airspace`. While null, those of ICAO Doc 4444 apply:
    # 5 NM, or less in a terminal area,
    radius_nm: null
    # and 1,000 ft, or 2,000 ft above FL410.
    height_ft: null
    # The minimum near each airport that has traffic in the data, unless you state radius_nm or lower.
    terminal: {radius_nm: 3.0, within_nm: 40.0, below_ft: 19500.0}
    # Aircraft on adjacent levels read up to this much nearer than they are cleared.
    tolerance_ft: 200.0
    # Other minima by the upper aircraft's altitude, such as [{below_ft: 19500, radius_nm: 3}]. Each may have height_ft.
    lower: []
    # The paper's semi-axes. Its own experiment always uses them.
    ellipsoid: {radius_m: 1000.0, half_height_m: 150.0}

  losses:
    # The codes of visual flights: in Europe, and in North America and Australia. Add your own, in quotes. Where
    # visual flights are separated too, or one of these is given to controlled flights, take it out.
    visual_squawks: ["7000", "1200"]

  # Longer warns earlier, with more false alerts. A saved model serves any minima, but only its own look-ahead.
  look_ahead_s: 120
  # The time between ticks, at each of which every pair is judged. At most 12 s.
  every_s: 10
  # A pair at least this likely to conflict raises an alert. While null, the saved model's own thresholds apply: see
  # learning.false_alert_share. Lower misses fewer conflicts, with more false alerts: validation.html shows by how
  # much. Changing it needs no training.
  threshold: null

  # Screening keeps every pair that could meet if each aircraft
  envelope:
    # climbs or descends this fast, or at its present rate if that is faster,
    climb_fpm: 5000.0
    # and gains this much ground speed.
    speed_gain_kt: 80.0

  learning:
    # trees, rvm, or the better in cross-validation.
    method: best
    # The last flights of each data set are held out. No more than trajectory.test_share are, since the trajectory
    # predictor learns from the others.
    test_share: 0.2
    # Flights are taken, latest first, up to this many ticks in all.
    states: 300000
    # About this many shifted pairs are screened for training,
    pairs: 4000000
    # and this many for the test.
    test_pairs: 2000000
    # Boosted trees. More gain next to nothing, and every alert pays for them.
    trees: 150
    # Rows for the relevance vector machine.
    rvm_samples: 10000
    # The model's own thresholds are the lowest at which it raises this share of plain geometry's false alerts in
    # cross-validation. Under 1, since the count on other flights differs by a tenth or more.
    false_alert_share: 0.9

  paths:
    # Whether the trajectory predictor's paths and bounds are among the features. Without them, alerts come about
    # twice as fast and miss more. trajectory.predictor and trajectory.horizons_s say how it is trained.
    use: true

  paper:
    # Any of genetic, swarm and bayesian (a Gaussian process with expected improvement).
    searches: [bayesian]
    # Each tries population times generations kernels, on this many samples.
    search: {population: 6, generations: 3, samples: 1500}

  # The paper's 10,000 training samples. parameters_augmentation.yml explains the keys.
  augmentation:
    method: smote
    rows_per_class: 5000
    rare_classes: keep  # with too few conflicts, the paper's experiment is left out
