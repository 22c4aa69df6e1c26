augmentation.controls_trials:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/05_model_input/augmentation/controls_trials
  kind: airside.sampling.tables.trials.Trials
  metadata: {kedro-viz: {layer: model_input}}

augmentation.smote_trials:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/05_model_input/augmentation/smote_trials
  kind: airside.sampling.tables.trials.Trials
  metadata: {kedro-viz: {layer: model_input}}

augmentation.cgan_trials:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/05_model_input/augmentation/cgan_trials
  kind: airside.sampling.tables.trials.Trials
  metadata: {kedro-viz: {layer: model_input}}

augmentation.ctgan_trials:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/05_model_input/augmentation/ctgan_trials
  kind: airside.sampling.tables.trials.Trials
  metadata: {kedro-viz: {layer: model_input}}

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

augmentation.scores:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/augmentation/validation/scores.parquet
  metadata: {kedro-viz: {layer: model_output}}

augmentation.gain_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/augmentation/validation/gain.png
  metadata: {kedro-viz: {layer: reporting}}

augmentation.nearness_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/augmentation/validation/nearness.png
  metadata: {kedro-viz: {layer: reporting}}

augmentation.validation:
  type: airside.datasets.PageDataset
  filepath: ${globals:out}/08_reporting/augmentation
  page: validation
  metadata: {kedro-viz: {layer: reporting}}

augmentation.report:
  type: airside.datasets.PageDataset
  filepath: ${globals:out}/08_reporting/augmentation
  metadata: {kedro-viz: {layer: reporting}}

augmentation.figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/augmentation.png
  metadata: {kedro-viz: {layer: reporting}}

# The paper on severe weather.

augmentation.paper.ctgan_leave_one_out_trials:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/05_model_input/augmentation/paper/ctgan_leave_one_out_trials
  kind: airside.sampling.tables.trials.Trials
  metadata: {kedro-viz: {layer: model_input}}

augmentation.paper.ctgan_target_trials:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/05_model_input/augmentation/paper/ctgan_target_trials
  kind: airside.sampling.tables.trials.Trials
  metadata: {kedro-viz: {layer: model_input}}

augmentation.paper.ctgan_one_hot_trials:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/05_model_input/augmentation/paper/ctgan_one_hot_trials
  kind: airside.sampling.tables.trials.Trials
  metadata: {kedro-viz: {layer: model_input}}

augmentation.paper.original_ctgan_trials:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/05_model_input/augmentation/paper/original_ctgan_trials
  kind: airside.sampling.tables.trials.Trials
  metadata: {kedro-viz: {layer: model_input}}

augmentation.paper.scores:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/augmentation/paper/scores.parquet
  metadata: {kedro-viz: {layer: model_output}}

augmentation.paper.densities_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/augmentation/paper/densities.png
  metadata: {kedro-viz: {layer: reporting}}

augmentation.paper.losses_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/augmentation/paper/losses.png
  metadata: {kedro-viz: {layer: reporting}}

augmentation.paper.chapter:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/08_reporting/augmentation/paper/chapter
  kind: airside.reporting.page.Chapter
  metadata: {kedro-viz: {layer: reporting}}
