# The globals come from the parameters, through airside.config.

conflict.flight_files:
  type: airside.datasets.InputDataset
  out: ${globals:out}
  key: flights
  value: ${globals:inputs.conflict.flights}
  required: true
  metadata: {kedro-viz: {layer: raw}}

conflict.ingested:
  type: airside.datasets.PartsDataset
  out: ${globals:out}
  location: 02_intermediate/conflict/ingested
  tables: [points, counts, files]
  metadata: {kedro-viz: {layer: intermediate}}

conflict.flights:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 03_primary/conflict/flights.parquet
  metadata: {kedro-viz: {layer: primary}}

# In no layer: it follows one model and feeds another.
conflict.states:
  type: airside.datasets.PartsDataset
  out: ${globals:out}
  location: 04_feature/conflict/states
  tables: [states]

conflict.path_model:
  type: airside.datasets.ModelDataset
  out: ${globals:out}
  location: 06_models/conflict_paths
  models: ${globals:models}
  beside: true
  model: airside.prediction.paths.PathModel
  metadata: {kedro-viz: {layer: models}}

conflict.model:
  type: airside.datasets.ModelDataset
  out: ${globals:out}
  location: 06_models/conflict
  models: ${globals:models}
  model: airside.conflict.model.ConflictModel
  metadata: {kedro-viz: {layer: models}}

conflict.replayed:
  type: airside.datasets.PartsDataset
  out: ${globals:out}
  location: 07_model_output/conflict/parts
  tables: [alerts, encounters, baseline, hours]
  metadata: {kedro-viz: {layer: model_output}}

conflict.alerts:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 07_model_output/conflict/alerts.parquet
  csv: true
  chunked: true
  metadata: {kedro-viz: {layer: model_output}}

conflict.events:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 07_model_output/conflict/events.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

conflict.report:
  type: airside.datasets.ReportDataset
  out: ${globals:out}
  location: 08_reporting/conflict
  metadata: {kedro-viz: {layer: reporting}}
