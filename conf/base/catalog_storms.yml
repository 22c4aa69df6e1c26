trajectory.storm_correction:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/06_models/trajectory_parts/storm_correction
  kind: airside.prediction.storms.correction.StormCorrection
  metadata: {kedro-viz: {layer: models}}

trajectory.storm_scores:
  type: json.JSONDataset
  filepath: ${globals:out}/07_model_output/trajectory/storm_scores.json
  metadata: {kedro-viz: {layer: model_output}}
