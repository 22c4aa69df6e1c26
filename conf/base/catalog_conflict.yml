conflict.flights:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/03_primary/conflict/flights.parquet
  metadata: {kedro-viz: {layer: primary}}

conflict.movements:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/03_primary/conflict/movements.parquet
  metadata: {kedro-viz: {layer: primary}}

# The losses, before the alerts' warnings are added.
conflict.register:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/03_primary/conflict/register.parquet
  metadata: {kedro-viz: {layer: primary}}

conflict.sampled_states:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/04_feature/conflict/sampled_states.parquet
  metadata: {kedro-viz: {layer: feature}}

# The sampled flights' states, with their predicted paths. In no layer: it follows one model and feeds another.
conflict.states:
  type: airside.datasets.PartsDataset
  filepath: ${globals:out}/04_feature/conflict/states
  tables: [states]

conflict.encounters:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/05_model_input/conflict/encounters.parquet
  metadata: {kedro-viz: {layer: model_input}}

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

conflict.test_chances:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/conflict/validation/test_chances.parquet
  metadata: {kedro-viz: {layer: model_output}}

conflict.scores:
  type: json.JSONDataset
  filepath: ${globals:out}/07_model_output/conflict/validation/scores.json
  metadata: {kedro-viz: {layer: model_output}}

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

conflict.losses:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/conflict/losses.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

conflict.loss_places:
  type: airside.datasets.GeoJSONDataset
  filepath: ${globals:out}/07_model_output/conflict/losses.geojson
  metadata: {kedro-viz: {layer: model_output}}

conflict.loss_rates:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/conflict/loss_rates.parquet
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

conflict.validation:
  type: airside.datasets.PageDataset
  filepath: ${globals:out}/08_reporting/conflict
  page: validation
  metadata: {kedro-viz: {layer: reporting}}

# The paper.
_conflict_samples: &samples
  type: airside.datasets.TableDataset
  metadata: {kedro-viz: {layer: model_input}}

_conflict_trials: &trials
  type: airside.datasets.TableDataset
  metadata: {kedro-viz: {layer: models}}

_conflict_machine: &machine
  type: airside.datasets.FolderDataset
  kind: airside.conflict.paper.machines.PaperMachine
  metadata: {kedro-viz: {layer: models}}

_conflict_result: &result
  type: airside.datasets.TableDataset
  metadata: {kedro-viz: {layer: model_output}}

_conflict_figure: &figure
  type: airside.datasets.FigureDataset
  metadata: {kedro-viz: {layer: reporting}}

conflict.paper.samples:
  <<: *samples
  filepath: ${globals:out}/05_model_input/conflict/paper/samples.parquet

conflict.paper.smote_samples:
  <<: *samples
  filepath: ${globals:out}/05_model_input/conflict/paper/smote_samples.parquet

conflict.paper.normalised_samples:
  <<: *samples
  filepath: ${globals:out}/05_model_input/conflict/paper/normalised_samples.parquet

conflict.paper.smote_counts:
  type: json.JSONDataset
  filepath: ${globals:out}/05_model_input/conflict/paper/smote_counts.json
  metadata: {kedro-viz: {layer: model_input}}

# Not in the detector's folder, which is copied to deploy it.
conflict.paper.genetic_trials:
  <<: *trials
  filepath: ${globals:out}/06_models/conflict_paper/genetic_trials.parquet

conflict.paper.swarm_trials:
  <<: *trials
  filepath: ${globals:out}/06_models/conflict_paper/swarm_trials.parquet

conflict.paper.bayesian_trials:
  <<: *trials
  filepath: ${globals:out}/06_models/conflict_paper/bayesian_trials.parquet

conflict.paper.svm:
  <<: *machine
  filepath: ${globals:out}/06_models/conflict_paper/svm

conflict.paper.rvm:
  <<: *machine
  filepath: ${globals:out}/06_models/conflict_paper/rvm

conflict.paper.genetic_rvm:
  <<: *machine
  filepath: ${globals:out}/06_models/conflict_paper/genetic_rvm

conflict.paper.swarm_rvm:
  <<: *machine
  filepath: ${globals:out}/06_models/conflict_paper/swarm_rvm

conflict.paper.bayesian_rvm:
  <<: *machine
  filepath: ${globals:out}/06_models/conflict_paper/bayesian_rvm

conflict.paper.hybrid_rvm:
  <<: *machine
  filepath: ${globals:out}/06_models/conflict_paper/hybrid_rvm

conflict.paper.scores:
  <<: *result
  filepath: ${globals:out}/07_model_output/conflict/paper/scores.parquet

conflict.paper.single_predictions:
  <<: *result
  filepath: ${globals:out}/07_model_output/conflict/paper/single_predictions.parquet

conflict.paper.zone_figure:
  <<: *figure
  filepath: ${globals:out}/08_reporting/conflict/paper/zone.png

conflict.paper.confusion_figure:
  <<: *figure
  filepath: ${globals:out}/08_reporting/conflict/paper/confusion.png

conflict.paper.predictions_figure:
  <<: *figure
  filepath: ${globals:out}/08_reporting/conflict/paper/predictions.png

conflict.paper.convergence_figure:
  <<: *figure
  filepath: ${globals:out}/08_reporting/conflict/paper/convergence.png

conflict.paper.bayesian_figure:
  <<: *figure
  filepath: ${globals:out}/08_reporting/conflict/paper/bayesian.png

conflict.paper.chapter:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/08_reporting/conflict/paper/chapter
  kind: airside.reporting.page.Chapter
  metadata: {kedro-viz: {layer: reporting}}
