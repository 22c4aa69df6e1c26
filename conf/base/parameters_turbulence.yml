default_inputs:
  turbulence:
    scans: sample:simulated_lidar
    site: sample:simulated_lidar
    pilot_reports: sample:simulated_lidar

# "The paper" is "A Machine Learning-Based Model for Flight Turbulence Identification Using LiDAR Data".
turbulence:
  # Whose answer fills edr and category: pooled, corrected_fit or paper. Pooled wins on validation fields.
  method: pooled

  # Where each class starts, as EDR in m^(2/3)/s. ICAO Annex 3, appendix 4, for a medium transport aircraft.
  thresholds:
    light: 0.1  # up to here the air is nil; null leaves that class out
    moderate: 0.2
    severe: 0.45

  reading:
    # The headings in your table, or positions counted from 1. A unit or a zone in a heading replaces the one here.
    columns:
      time: time  # UTC, or the zone in timezones.scans
      azimuth: azimuth  # degrees clockwise from north
      elevation: elevation  # degrees above the horizon
      range: range  # m to the middle of the gate, or the gate's number, counted from 0
      radial_velocity: radial_velocity  # m/s, positive away from the LiDAR unless positive_towards
      cnr: cnr  # dB, optional
      pulse_ns: pulse_ns  # optional
    # For files that number their gates, as Galion's do. While null, instrument.gate_length_m serves, or they are refused.
    gate_length_m: null
    # Whether 01/02/2024 is 1 February. While null, a file that does not settle it is refused.
    day_first: null
    # Whether tables and WindScanner files count velocity towards the LiDAR. EDR is the same; wind and shear reverse.
    positive_towards: false

  # The first, third and fourth stand in where a file is silent.
  instrument:
    # Full width at half maximum of the pulse's power. It is checked against the scans, or fitted while null.
    pulse_ns: null
    # Where an unknown pulse may lie. Wind LiDARs commonly use 100 to 400 ns.
    pulse_range_ns: [100.0, 500.0]
    # The length that one gate averages over. While null it is the spacing of the gates.
    gate_length_m: null
    # 1 for a head that keeps turning while it gathers a ray, 0 for one that stops. Null is 0.
    swept_share: null
    # Weaker gates are dropped. While null: -27 dB, or -21 dB of SNR for Halo and ARM files.
    min_cnr_db: null

  # The paper's sectors. They grow where needed to hold four rays and eleven gates.
  sectors:
    width_deg: 30.0
    length_m: 300.0
    # With a smaller share of usable gates, a sector is no_data. Our choice.
    min_signal_share: 0.5

  profiles:
    # The stretch of a stare's beam, or the depth of an RHI, that gives one EDR. Our choice. It grows to two gates.
    layer_m: 100.0
    # A longer stare is cut into windows of about this length: the usual averaging time for wind, and doppy's.
    stare_window_s: 600.0

  approaches:
    # The last 3 NM before the threshold.
    length_m: 5556.0
    # The usual ILS glide path.
    glide_deg: 3.0
    # How far above or below the path the beam may pass. Our choice: about 500 ft.
    height_tolerance_m: 150.0
    # With less of it seen, an approach is no_data unless that part is moderate or severe. Our choice.
    min_covered_share: 0.5

  # Wind shear. The final, the beam's height and the share that must be seen are those of `approaches`.
  shear:
    # A sustained change of headwind of this much is alerted. ICAO Annex 3.
    alert_kt: 15.0
    # A loss of this much is a microburst, as airports' alerting systems commonly have it.
    microburst_kt: 30.0
    # The shortest and longest stretch over which a change is sought, after Shun and Chan (2008).
    ramp_length_m: [400.0, 6400.0]
    # An alert needs its change within this length, the size of the largest microburst (Fujita 1985). Over a whole
    # final, an ordinary strong wind slackens by 15 kt towards the ground.
    alert_within_m: 4000.0
    # The first 2 NM beyond the runway, as at Hong Kong.
    departure_length_m: 3704.0
    # The climb from the runway's far end. Our choice: twice the glide path, as is usual for a jet.
    climb_deg: 6.0
    # A beam that crosses the runway's line at more than this sees too little of the headwind.
    most_askew_deg: 30.0
    # A steeper beam would take the change of wind with height for a change along the path. Our choice.
    most_elevation_deg: 10.0
    # For the F-factor: a jet on final.
    airspeed_kt: 150.0
  # The simulated airfields on which validation.html scores the alerts, three sweeps each. Few, for a quick run.
  shear_test_airfields: 24

  # edr.geojson holds the roughest sweeps up to this many sectors, of 0.5 kB each. Our choice: what kepler.gl opens.
  geojson_sectors: 100000

  # How near a sector must be to a pilot report. Our choice; reports are often minutes and a mile out.
  pilot_matching:
    minutes: 10.0
    distance_m: 1000.0
    height_m: 150.0

  # A field is one simulated sweep. Several instruments share these numbers, down to 24 fields each.
  simulation:
    training_fields: 168
    # These calibrate the intervals and judge the grid searches.
    validation_fields: 120
    # A quarter as many again have sheared air, correlated noise and a misstated pulse.
    test_fields: 100
    # The range of the von Karman outer scale, from near the ground to a deep boundary layer.
    outer_scale_m: [50.0, 1000.0]

  paper:
    # The paper's Table 3, for its labels, its classifiers and category_paper.
    thresholds:
      moderate: 0.3
      severe: 0.5
    # The paper's 70% and 30% of 29,300 sectors.
    training_sectors: 20510
    test_sectors: 8790
    # The sample for each grid search, kept small because the SVM's time grows with its square.
    comparison_sectors: 3000
    # The paper's Table 6.
    xgboost:
      learning_rate: 0.01
      n_estimators: 150
      max_depth: 6
      min_child_weight: 5.0
      reg_alpha: 1.0
      reg_lambda: 1.0
      gamma: 0.1
    # grid, as in the paper; or genetic, swarm or bayesian, which try 12 of a grid's candidates.
    search_method: grid
    # The paper does not give its grids.
    grids:
      xgboost_learning_rate: [0.01, 0.1]
      xgboost_max_depth: [3, 6]
      knn_neighbours: [5, 25]
      svm_c: [1.0, 100.0]
      forest_max_depth: [6, 12]

  # Balances the classes for the paper's classifier.
  augmentation:
    method: cgan  # or smote
    # The paper's Table 5. A class that has more already keeps them.
    rows_per_class: 16000
    # A class with too few rows to learn from: keep it as it is, or refuse to run.
    rare_classes: keep
    cgan:
      # As in the paper.
      steps: 5000
      batch_size: 32
      generator_units: [40, 20]
      # The paper has 0.0002, [8, 4], 0 and false for these four. Its rows then often miss their class.
      learning_rate: 0.001
      discriminator_units: [64, 32]
      class_loss_weight: 0.03  # of a loss that keeps a row in its class
      log_scale: true  # learn the logarithms of the features
    # Chawla et al. (2002) use five.
    smote_neighbours: 5

  # The same keys, for a second sampler to compare with.
  control_augmentation:
    method: smote
    rows_per_class: 16000
    rare_classes: keep
