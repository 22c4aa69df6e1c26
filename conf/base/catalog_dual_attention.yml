# The dual-attention paper. {data} is first_dataset or second_dataset, and {network} a name such as da_cnn_bilstm.

"trajectory.paper.dual_attention.{data}.choice":
  type: json.JSONDataset
  filepath: ${globals:out}/03_primary/trajectory/paper/dual_attention/{data}/choice.json
  metadata: {kedro-viz: {layer: primary}}

"trajectory.paper.dual_attention.{data}.splined":
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/04_feature/trajectory/paper/dual_attention/{data}/splined.parquet
  metadata: {kedro-viz: {layer: feature}}

"trajectory.paper.dual_attention.{data}.windows":
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/05_model_input/trajectory/paper/dual_attention/{data}/windows.parquet
  metadata: {kedro-viz: {layer: model_input}}

"trajectory.paper.dual_attention.{data}.{network}_trials":
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/06_models/trajectory_parts/paper/dual_attention/{data}/{network}_trials.parquet
  metadata: {kedro-viz: {layer: models}}

"trajectory.paper.dual_attention.{data}.candidates":
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/06_models/trajectory_parts/paper/dual_attention/{data}/candidates.parquet
  metadata: {kedro-viz: {layer: models}}

"trajectory.paper.dual_attention.{data}.hyperparameters":
  type: json.JSONDataset
  filepath: ${globals:out}/06_models/trajectory_parts/paper/dual_attention/{data}/hyperparameters.json
  metadata: {kedro-viz: {layer: models}}

"trajectory.paper.dual_attention.{data}.{network}_network":
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/06_models/trajectory_parts/paper/dual_attention/{data}/{network}
  kind: airside.prediction.paper.trained.TrainedNetworks
  metadata: {kedro-viz: {layer: models}}

"trajectory.paper.dual_attention.{data}.predictions":
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/paper/dual_attention/{data}/predictions.parquet
  metadata: {kedro-viz: {layer: model_output}}

"trajectory.paper.dual_attention.{data}.scores":
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/paper/dual_attention/{data}/scores.parquet
  metadata: {kedro-viz: {layer: model_output}}

"trajectory.paper.dual_attention.{data}.improvements":
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/paper/dual_attention/{data}/improvements.parquet
  metadata: {kedro-viz: {layer: model_output}}

"trajectory.paper.dual_attention.{data}.split_ratios":
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/trajectory/paper/dual_attention/{data}/split_ratios.parquet
  metadata: {kedro-viz: {layer: model_output}}

"trajectory.paper.dual_attention.{data}.{name}_figure":
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/trajectory/paper/dual_attention/{data}/{name}.png
  metadata: {kedro-viz: {layer: reporting}}

trajectory.paper.dual_attention.chapter:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/08_reporting/trajectory/paper/dual_attention/chapter
  kind: airside.reporting.page.Chapter
  metadata: {kedro-viz: {layer: reporting}}
