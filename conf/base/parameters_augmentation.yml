augmentation: {}
