trajectory:
  weather:
    methods: [no_weather, repetition, smote]
    seeds: 2
    windows: 4000
    steps: 200
    ctgan_epochs: 2
    paper: {windows: 2000, epochs: 1, units: 8, ctgan_epochs: 2, points: 500, encodings: [leave_one_out]}
