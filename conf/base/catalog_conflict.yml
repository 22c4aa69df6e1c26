conflict.flights:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/03_primary/conflict/flights.parquet
  metadata: {kedro-viz: {layer: primary}}

conflict.states:
  type: airside.datasets.PartsDataset
  filepath: ${globals:out}/04_feature/conflict/states
  tables: [states]

conflict.path_model:
  type: airside.datasets.ModelDataset
  filepath: ${globals:out}/06_models/conflict_paths
  models: ${globals:models}
  beside: true
  kind: airside.prediction.paths.PathModel
  metadata: {kedro-viz: {layer: models}}

conflict.model:
  type: airside.datasets.ModelDataset
  filepath: ${globals:out}/06_models/conflict
  models: ${globals:models}
  kind: airside.conflict.model.ConflictModel
  metadata: {kedro-viz: {layer: models}}

conflict.replayed:
  type: airside.datasets.PartsDataset
  filepath: ${globals:out}/07_model_output/conflict/parts
  tables: [alerts, encounters, baseline, hours]
  metadata: {kedro-viz: {layer: model_output}}

conflict.alerts:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/conflict/alerts.parquet
  csv: true
  chunked: true
  metadata: {kedro-viz: {layer: model_output}}

conflict.events:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/conflict/events.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

conflict.report:
  type: airside.datasets.PageDataset
  filepath: ${globals:out}/08_reporting/conflict
  metadata: {kedro-viz: {layer: reporting}}

conflict.figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/conflict.png
  metadata: {kedro-viz: {layer: reporting}}
