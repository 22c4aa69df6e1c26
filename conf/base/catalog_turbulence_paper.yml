# The LiDAR paper's datasets. docs/validation/turbulence.md says which of its tables and figures each one is.

turbulence.paper.sectors:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/05_model_input/turbulence/paper/sectors.parquet
  metadata: {kedro-viz: {layer: model_input}}

turbulence.labelled_sectors:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/05_model_input/turbulence/labelled_sectors.parquet
  metadata: {kedro-viz: {layer: model_input}}

turbulence.augmented:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/05_model_input/turbulence/augmented.parquet
  metadata: {kedro-viz: {layer: model_input}}

turbulence.control_augmented:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/05_model_input/turbulence/control_augmented.parquet
  metadata: {kedro-viz: {layer: model_input}}

turbulence.paper.cgan_training:
  type: json.JSONDataset
  filepath: ${globals:out}/05_model_input/turbulence/paper/cgan_training.json
  metadata: {kedro-viz: {layer: model_input}}

turbulence.paper.smote_counts:
  type: json.JSONDataset
  filepath: ${globals:out}/05_model_input/turbulence/paper/smote_counts.json
  metadata: {kedro-viz: {layer: model_input}}

turbulence.paper.cgan_networks:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/06_models/turbulence/paper/cgan_networks
  kind: airside.sampling.step.Weights
  metadata: {kedro-viz: {layer: models}}

turbulence.paper.xgboost:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/06_models/turbulence/paper/xgboost
  kind: airside.turbulence.paper.classifier.PaperClassifier
  metadata: {kedro-viz: {layer: models}}

turbulence.paper.xgboost_search:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/06_models/turbulence/paper/xgboost_search.parquet
  metadata: {kedro-viz: {layer: models}}

turbulence.paper.random_forest_search:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/06_models/turbulence/paper/random_forest_search.parquet
  metadata: {kedro-viz: {layer: models}}

turbulence.paper.svm_search:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/06_models/turbulence/paper/svm_search.parquet
  metadata: {kedro-viz: {layer: models}}

turbulence.paper.knn_search:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/06_models/turbulence/paper/knn_search.parquet
  metadata: {kedro-viz: {layer: models}}

turbulence.paper.xgboost_answers:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/paper/xgboost_answers.parquet
  metadata: {kedro-viz: {layer: model_output}}

turbulence.paper.xgboost_search_answers:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/paper/xgboost_search_answers.parquet
  metadata: {kedro-viz: {layer: model_output}}

turbulence.paper.random_forest_search_answers:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/paper/random_forest_search_answers.parquet
  metadata: {kedro-viz: {layer: model_output}}

turbulence.paper.svm_search_answers:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/paper/svm_search_answers.parquet
  metadata: {kedro-viz: {layer: model_output}}

turbulence.paper.knn_search_answers:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/paper/knn_search_answers.parquet
  metadata: {kedro-viz: {layer: model_output}}

turbulence.paper.scores:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/paper/scores.parquet
  metadata: {kedro-viz: {layer: model_output}}

turbulence.paper.cgan_quality:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/paper/cgan_quality.parquet
  metadata: {kedro-viz: {layer: model_output}}

turbulence.paper.block:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/paper/block.parquet
  metadata: {kedro-viz: {layer: model_output}}

turbulence.paper.crew_check:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/paper/crew_check.parquet
  metadata: {kedro-viz: {layer: model_output}}

turbulence.paper.shap:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/paper/shap.parquet
  metadata: {kedro-viz: {layer: model_output}}

turbulence.paper.cgan_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/turbulence/paper/cgan.png
  metadata: {kedro-viz: {layer: reporting}}

turbulence.paper.f1_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/turbulence/paper/f1.png
  metadata: {kedro-viz: {layer: reporting}}

turbulence.paper.scores_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/turbulence/paper/scores.png
  metadata: {kedro-viz: {layer: reporting}}

turbulence.paper.block_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/turbulence/paper/block.png
  metadata: {kedro-viz: {layer: reporting}}

turbulence.paper.crew_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/turbulence/paper/crew.png
  metadata: {kedro-viz: {layer: reporting}}

turbulence.paper.shap_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/turbulence/paper/shap.png
  metadata: {kedro-viz: {layer: reporting}}

turbulence.paper.chapter:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/08_reporting/turbulence/paper/chapter
  kind: airside.reporting.page.Chapter
  metadata: {kedro-viz: {layer: reporting}}
