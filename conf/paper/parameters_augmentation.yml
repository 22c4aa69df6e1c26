# Every sampler and each of the paper's encodings, for all of their epochs. The original is left out if not installed.
augmentation:
  compare: [smote, cgan, ctgan]
  ctgan: {most_steps: null}
  paper:
    samplers: [paper_ctgan, paper_ctgan_target, paper_ctgan_one_hot, original_ctgan]
