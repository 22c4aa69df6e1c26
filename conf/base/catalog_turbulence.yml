turbulence.pilot_reports:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/02_intermediate/turbulence/pilot_reports.parquet
  metadata: {kedro-viz: {layer: intermediate}}

turbulence.measured:
  type: airside.datasets.PartsDataset
  filepath: ${globals:out}/03_primary/turbulence/measured
  tables: [sectors, scans, layers, left_out, fetched]
  metadata: {kedro-viz: {layer: primary}}

# These two are in no layer: they follow the model, and feed the reports.
turbulence.estimated:
  type: airside.datasets.PartsDataset
  filepath: ${globals:out}/04_feature/turbulence/estimated
  tables: [edr, summaries, rings]

turbulence.profile_summaries:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/04_feature/turbulence/profile_summaries.parquet

turbulence.simulated_sectors:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/04_feature/turbulence/simulated_sectors.parquet
  metadata: {kedro-viz: {layer: feature}}

# The model without the paper's classifier, so that no parameter of the paper outdates it.
turbulence.regressor:
  type: airside.datasets.FolderDataset
  filepath: ${globals:out}/06_models/turbulence/regressor
  kind: airside.turbulence.model.TurbulenceModel
  metadata: {kedro-viz: {layer: models}}

turbulence.model:
  type: airside.datasets.ModelDataset
  filepath: ${globals:out}/06_models/turbulence
  models: ${globals:models}
  optional: true  # only PPIs need it
  kind: airside.turbulence.model.TurbulenceModel
  metadata: {kedro-viz: {layer: models}}

turbulence.edr:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/edr.parquet
  csv: true
  chunked: true
  metadata: {kedro-viz: {layer: model_output}}

turbulence.scans:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/scans.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

turbulence.profiles:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/profiles.parquet
  csv: true
  chunked: true
  metadata: {kedro-viz: {layer: model_output}}

turbulence.approaches:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/approaches.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

turbulence.shear:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/shear.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

# The profile behind each row of `shear`.
turbulence.headwinds:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/headwinds.parquet
  chunked: true
  metadata: {kedro-viz: {layer: model_output}}

turbulence.pilot_check:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/pilot_check.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

turbulence.edr_field:
  type: airside.datasets.FileDataset
  filepath: ${globals:out}/07_model_output/turbulence/edr.nc
  metadata: {kedro-viz: {layer: model_output}}

turbulence.edr_outlines:
  type: airside.datasets.GeoJSONDataset
  filepath: ${globals:out}/07_model_output/turbulence/edr.geojson
  metadata: {kedro-viz: {layer: model_output}}

turbulence.scores:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/validation/scores.parquet
  metadata: {kedro-viz: {layer: model_output}}

turbulence.instrument_scores:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/validation/instrument_scores.parquet
  metadata: {kedro-viz: {layer: model_output}}

turbulence.shear_scores:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/validation/shear_scores.parquet
  metadata: {kedro-viz: {layer: model_output}}

turbulence.accuracy_figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/turbulence/validation/accuracy.png
  metadata: {kedro-viz: {layer: reporting}}

turbulence.validation:
  type: airside.datasets.PageDataset
  filepath: ${globals:out}/08_reporting/turbulence
  page: validation
  metadata: {kedro-viz: {layer: reporting}}

turbulence.report:
  type: airside.datasets.PageDataset
  filepath: ${globals:out}/08_reporting/turbulence
  metadata: {kedro-viz: {layer: reporting}}

turbulence.figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/turbulence.png
  metadata: {kedro-viz: {layer: reporting}}
