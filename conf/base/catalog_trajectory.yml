trajectory.flights:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/03_primary/trajectory/flights.parquet
  metadata: {kedro-viz: {layer: primary}}

# The shared predictor and the simulated flights' own, before the correction for storms.
trajectory.unaided_model:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/06_models/trajectory_parts/unaided
  kind: airside.prediction.model.TrajectoryModel
  metadata: {kedro-viz: {layer: models}}

trajectory.model:
  type: airside.datasets.ModelDataset
  filepath: ${globals:out}/06_models/trajectory
  models: ${globals:models}
  kind: airside.prediction.model.TrajectoryModel
  metadata: {kedro-viz: {layer: models}}

trajectory.predicted:
  type: airside.datasets.PartsDataset
  filepath: ${globals:out}/07_model_output/trajectory/parts
  tables: [errors, paths, predictions]
  metadata: {kedro-viz: {layer: model_output}}

trajectory.predictions:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/predictions.parquet
  csv: true
  chunked: true
  metadata: {kedro-viz: {layer: model_output}}

trajectory.paths:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/paths.parquet
  csv: true
  chunked: true
  metadata: {kedro-viz: {layer: model_output}}

trajectory.paths_geojson:
  type: airside.datasets.GeoJSONDataset
  filepath: ${globals:out}/07_model_output/trajectory/paths.geojson
  metadata: {kedro-viz: {layer: model_output}}

# On the flights that training held out. --tags=apply leaves these scores, and validation.html, as they are.
trajectory.scores:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/scores.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

trajectory.landing_model:
  type: airside.datasets.ModelDataset
  filepath: ${globals:out}/06_models/trajectory_landings
  models: ${globals:models}
  beside: true
  optional: true
  kind: airside.prediction.landings.model.LandingModel
  metadata: {kedro-viz: {layer: models}}

trajectory.landing_parts:
  type: airside.datasets.PartsDataset
  filepath: ${globals:out}/07_model_output/trajectory/landing_parts
  tables: [details, landings]
  metadata: {kedro-viz: {layer: model_output}}

# The estimates of landings, with what then happened.
trajectory.landing_details:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/landing_details.parquet
  chunked: true
  metadata: {kedro-viz: {layer: model_output}}

trajectory.landings:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/landings.parquet
  csv: true
  chunked: true
  metadata: {kedro-viz: {layer: model_output}}

trajectory.landing_scores:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/landing_scores.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

trajectory.validation:
  type: airside.datasets.PageDataset
  filepath: ${globals:out}/08_reporting/trajectory
  page: validation
  metadata: {kedro-viz: {layer: reporting}}

trajectory.report:
  type: airside.datasets.PageDataset
  filepath: ${globals:out}/08_reporting/trajectory
  metadata: {kedro-viz: {layer: reporting}}

trajectory.figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/trajectory.png
  metadata: {kedro-viz: {layer: reporting}}
