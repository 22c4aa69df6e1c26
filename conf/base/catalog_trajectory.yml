# The globals come from the parameters, through airside.config.

trajectory.flight_files:
  type: airside.datasets.InputDataset
  out: ${globals:out}
  key: flights
  value: ${globals:inputs.trajectory.flights}
  required: true
  metadata: {kedro-viz: {layer: raw}}

trajectory.echo_top_files:
  type: airside.datasets.InputDataset
  out: ${globals:out}
  key: echo_tops
  value: ${globals:inputs.trajectory.echo_tops}
  metadata: {kedro-viz: {layer: raw}}

trajectory.ingested:
  type: airside.datasets.PartsDataset
  out: ${globals:out}
  location: 02_intermediate/trajectory/ingested
  tables: [points, counts, files]
  metadata: {kedro-viz: {layer: intermediate}}

trajectory.flights:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 03_primary/trajectory/flights.parquet
  metadata: {kedro-viz: {layer: primary}}

trajectory.model:
  type: airside.datasets.ModelDataset
  out: ${globals:out}
  location: 06_models/trajectory
  models: ${globals:models}
  model: airside.prediction.model.TrajectoryModel
  metadata: {kedro-viz: {layer: models}}

trajectory.predicted:
  type: airside.datasets.PartsDataset
  out: ${globals:out}
  location: 07_model_output/trajectory/parts
  tables: [errors, predictions]
  metadata: {kedro-viz: {layer: model_output}}

trajectory.predictions:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 07_model_output/trajectory/predictions.parquet
  csv: true
  chunked: true
  metadata: {kedro-viz: {layer: model_output}}

trajectory.report:
  type: airside.datasets.ReportDataset
  out: ${globals:out}
  location: 08_reporting/trajectory
  metadata: {kedro-viz: {layer: reporting}}
