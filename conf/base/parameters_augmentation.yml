default_inputs:
  augmentation:
    table: sample:flight_states
    label: next_turn

# "The paper" is the one on trajectory prediction in severe weather with an improved CTGAN. See docs/validation/.
augmentation:
  # best is whichever of `compare` scores highest on the validation rows. Or name one: repetition, smote, cgan, ctgan,
  # paper_ctgan, paper_ctgan_target, paper_ctgan_one_hot, or original_ctgan (which needs the extra `ctgan`).
  method: best
  # The samplers to try, beside the controls: no augmentation, reweighting and repetition. [] for no comparison.
  compare: [smote, ctgan]
  # How often each is tried. Each time, another fifth of the rows validates.
  seeds: 3

  # The training rows that each class has afterwards; one that has more keeps them. While null, the largest's.
  rows_per_class: null
  # The rows of single classes in the whole table, as {severe: 500}. Given alone, it leaves the others as they are.
  class_rows: {}
  # A class with too few rows to learn from: refuse to run, or keep it as it is.
  rare_classes: refuse

  # Rows with the same value in this column are held out together. While null, flight_id if there is one.
  group: null
  # Columns of a CSV that are codes, though they look like numbers or dates.
  text_columns: []
  # Whether 01/02/2024 is in February. Needed only if no date in the column shows it.
  day_first: null

  # Chawla et al. (2002) use five.
  smote_neighbours: 5
  ctgan:
    # The paper's table of these is missing, so they are those of Xu et al. (2019). A batch is a multiple of 10 rows.
    epochs: 300
    batch_size: 500
    learning_rate: 0.0002
    # The last three are for `ctgan` alone. The paper's choice of encoding; or target, or one_hot.
    encoding: leave_one_out
    # Ours: steps in which the generator learns to rebuild real rows, before it meets the critic.
    warm_up_steps: 300
    # A small budget, which cuts the epochs short. null for all of them.
    most_steps: 150
  # parameters_turbulence.yml explains these.
  cgan:
    steps: 5000
    batch_size: 32
    generator_units: [40, 20]
    learning_rate: 0.001
    discriminator_units: [64, 32]
    class_loss_weight: 0.03
    log_scale: true

  paper:
    # More CTGANs, tried only to compare with the paper: any of paper_ctgan, paper_ctgan_target, paper_ctgan_one_hot
    # and original_ctgan. They train for all of their epochs, so only --env=paper lists them.
    samplers: []
