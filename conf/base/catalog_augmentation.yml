augmentation.choice:
  type: airside.datasets.ModelDataset
  filepath: ${globals:out}/06_models/augmentation
  models: ${globals:models}
  kind: airside.sampling.tables.choice.Choice
  metadata: {kedro-viz: {layer: models}}

augmentation.augmented:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/augmentation/augmented.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

augmentation.report:
  type: airside.datasets.PageDataset
  filepath: ${globals:out}/08_reporting/augmentation
  metadata: {kedro-viz: {layer: reporting}}

augmentation.figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/augmentation.png
  metadata: {kedro-viz: {layer: reporting}}
