# Prediction in severe weather. docs/validation/weather.md says which table or figure of the paper each entry is.

trajectory.storm_correction:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/06_models/trajectory_parts/storm_correction
  kind: airside.prediction.storms.correction.StormCorrection
  metadata: {kedro-viz: {layer: models}}

trajectory.storm_scores:
  type: json.JSONDataset
  filepath: ${globals:out}/07_model_output/trajectory/storm_scores.json
  metadata: {kedro-viz: {layer: model_output}}

trajectory.storm_chapter:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/08_reporting/trajectory/storm_chapter
  kind: airside.reporting.page.Chapter
  metadata: {kedro-viz: {layer: reporting}}

trajectory.paper.severe_weather.tracks:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/03_primary/trajectory/paper/severe_weather/tracks.parquet
  metadata: {kedro-viz: {layer: primary}}

trajectory.paper.severe_weather.time_origins:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/03_primary/trajectory/paper/severe_weather/time_origins.parquet
  metadata: {kedro-viz: {layer: primary}}

trajectory.paper.severe_weather.cubes:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/04_feature/trajectory/paper/severe_weather/cubes
  kind: airside.prediction.storms.paper.cubes.WeatherCubes
  metadata: {kedro-viz: {layer: feature}}

trajectory.paper.severe_weather.filtered_points:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/04_feature/trajectory/paper/severe_weather/filtered_points.parquet
  metadata: {kedro-viz: {layer: feature}}

trajectory.paper.severe_weather.cube_encoder:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/06_models/trajectory_parts/paper/severe_weather/cube_encoder
  kind: airside.prediction.storms.paper.training.NetworkWeights
  metadata: {kedro-viz: {layer: models}}

trajectory.paper.severe_weather.cube_features:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/04_feature/trajectory/paper/severe_weather/cube_features.parquet
  metadata: {kedro-viz: {layer: feature}}

trajectory.paper.severe_weather.conditioned_points:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/05_model_input/trajectory/paper/severe_weather/conditioned_points.parquet
  metadata: {kedro-viz: {layer: model_input}}

"trajectory.paper.severe_weather.{sampler}_windows":
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/05_model_input/trajectory/paper/severe_weather/{sampler}_windows
  kind: airside.prediction.storms.windows.synthesis.Synthetic
  metadata: {kedro-viz: {layer: model_input}}

trajectory.paper.severe_weather.lstm_networks:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/06_models/trajectory_parts/paper/severe_weather/lstm_networks
  kind: airside.prediction.storms.paper.training.NetworkWeights
  metadata: {kedro-viz: {layer: models}}

trajectory.paper.severe_weather.cnn_lstm_networks:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/06_models/trajectory_parts/paper/severe_weather/cnn_lstm_networks
  kind: airside.prediction.storms.paper.training.NetworkWeights
  metadata: {kedro-viz: {layer: models}}

trajectory.paper.severe_weather.cnn_lstm_attention_networks:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/06_models/trajectory_parts/paper/severe_weather/cnn_lstm_attention_networks
  kind: airside.prediction.storms.paper.training.NetworkWeights
  metadata: {kedro-viz: {layer: models}}

trajectory.paper.severe_weather.cnn_bilstm_networks:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/06_models/trajectory_parts/paper/severe_weather/cnn_bilstm_networks
  kind: airside.prediction.storms.paper.training.NetworkWeights
  metadata: {kedro-viz: {layer: models}}

trajectory.paper.severe_weather.ctgan_points:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/paper/severe_weather/ctgan_points.parquet
  metadata: {kedro-viz: {layer: model_output}}

trajectory.paper.severe_weather.ctgan_losses:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/paper/severe_weather/ctgan_losses.parquet
  metadata: {kedro-viz: {layer: model_output}}

trajectory.paper.severe_weather.smote_points:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/paper/severe_weather/smote_points.parquet
  metadata: {kedro-viz: {layer: model_output}}

"trajectory.paper.severe_weather.{network}_predictions":
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/paper/severe_weather/{network}_predictions.parquet
  metadata: {kedro-viz: {layer: model_output}}

trajectory.paper.severe_weather.predictions:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/paper/severe_weather/predictions.parquet
  metadata: {kedro-viz: {layer: model_output}}

trajectory.paper.severe_weather.before_and_after:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/paper/severe_weather/before_and_after.parquet
  metadata: {kedro-viz: {layer: model_output}}

trajectory.paper.severe_weather.mmd_and_med:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/08_reporting/trajectory/paper/severe_weather/mmd_and_med.parquet
  metadata: {kedro-viz: {layer: reporting}}

trajectory.paper.severe_weather.rmse:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/08_reporting/trajectory/paper/severe_weather/rmse.parquet
  metadata: {kedro-viz: {layer: reporting}}

trajectory.paper.severe_weather.mean_errors:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/08_reporting/trajectory/paper/severe_weather/mean_errors.parquet
  metadata: {kedro-viz: {layer: reporting}}

"trajectory.paper.severe_weather.{figure}_figure":
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/trajectory/paper/severe_weather/{figure}_figure.png
  metadata: {kedro-viz: {layer: reporting}}

trajectory.paper.severe_weather.chapter:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/08_reporting/trajectory/paper/severe_weather/chapter
  kind: airside.reporting.page.Chapter
  metadata: {kedro-viz: {layer: reporting}}
