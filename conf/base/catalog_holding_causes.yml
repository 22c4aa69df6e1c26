# The scores of the model of causes, and the paper's experiments.

# Each method's chance of weather for each held-out period.
holding.held_out_chances:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/validation/held_out_chances.parquet
  metadata: {kedro-viz: {layer: model_output}}

holding.scores:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/validation/scores.parquet
  metadata: {kedro-viz: {layer: model_output}}

holding.validation:
  type: airside.datasets.PageDataset
  filepath: ${globals:out}/08_reporting/holding
  page: validation
  metadata: {kedro-viz: {layer: reporting}}

holding.paper.periods:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/05_model_input/holding/paper/periods.parquet
  metadata: {kedro-viz: {layer: model_input}}

holding.paper.lightgbm:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/06_models/holding_paper/lightgbm
  kind: airside.holding.paper.labels.SelfTrained
  metadata: {kedro-viz: {layer: models}}

holding.paper.lightgbm_labels:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/paper/lightgbm_labels.parquet
  metadata: {kedro-viz: {layer: model_output}}

holding.paper.lightgbm_shap:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/paper/lightgbm_shap.parquet
  metadata: {kedro-viz: {layer: model_output}}

holding.paper.lightgbm_clusters:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/paper/lightgbm_clusters.parquet
  metadata: {kedro-viz: {layer: model_output}}

holding.paper.decision_tree:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/06_models/holding_paper/decision_tree
  kind: airside.holding.paper.labels.SelfTrained
  metadata: {kedro-viz: {layer: models}}

holding.paper.decision_tree_labels:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/paper/decision_tree_labels.parquet
  metadata: {kedro-viz: {layer: model_output}}

holding.paper.decision_tree_shap:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/paper/decision_tree_shap.parquet
  metadata: {kedro-viz: {layer: model_output}}

holding.paper.decision_tree_clusters:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/paper/decision_tree_clusters.parquet
  metadata: {kedro-viz: {layer: model_output}}

holding.paper.scores:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/paper/scores.parquet
  metadata: {kedro-viz: {layer: model_output}}

holding.paper.fuel:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/paper/fuel.parquet
  metadata: {kedro-viz: {layer: model_output}}

holding.paper.example_holdings_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/holding/paper/example_holdings.png
  metadata: {kedro-viz: {layer: reporting}}

holding.paper.self_training_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/holding/paper/self_training.png
  metadata: {kedro-viz: {layer: reporting}}

holding.paper.shap_values_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/holding/paper/shap_values.png
  metadata: {kedro-viz: {layer: reporting}}

holding.paper.calibration_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/holding/paper/calibration.png
  metadata: {kedro-viz: {layer: reporting}}

holding.paper.birch_clusters_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/holding/paper/birch_clusters.png
  metadata: {kedro-viz: {layer: reporting}}

holding.paper.cluster_weather_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/holding/paper/cluster_weather.png
  metadata: {kedro-viz: {layer: reporting}}

holding.paper.sankey_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/holding/paper/sankey.png
  metadata: {kedro-viz: {layer: reporting}}

holding.paper.fuel_by_cause_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/holding/paper/fuel_by_cause.png
  metadata: {kedro-viz: {layer: reporting}}

holding.paper.chapter:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/08_reporting/holding/paper/chapter
  kind: airside.reporting.page.Chapter
  metadata: {kedro-viz: {layer: reporting}}
