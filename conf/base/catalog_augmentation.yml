# The globals come from the parameters, through airside.config.

augmentation.table_files:
  type: airside.datasets.InputDataset
  out: ${globals:out}
  key: table
  value: ${globals:inputs.augmentation.table}
  required: true
  metadata: {kedro-viz: {layer: raw}}

# A name and not a file, so it is given inline.
augmentation.label:
  type: airside.datasets.InputDataset
  out: ${globals:out}
  key: label
  value:
    name: ${globals:inputs.augmentation.label}
  metadata: {kedro-viz: {layer: raw}}

augmentation.choice:
  type: airside.datasets.ModelDataset
  out: ${globals:out}
  location: 06_models/augmentation
  models: ${globals:models}
  model: airside.sampling.tables.choice.Choice
  metadata: {kedro-viz: {layer: models}}

augmentation.augmented:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 07_model_output/augmentation/augmented.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

augmentation.report:
  type: airside.datasets.ReportDataset
  out: ${globals:out}
  location: 08_reporting/augmentation
  metadata: {kedro-viz: {layer: reporting}}
