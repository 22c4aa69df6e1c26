turbulence.pilot_reports:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/02_intermediate/turbulence/pilot_reports.parquet
  metadata: {kedro-viz: {layer: intermediate}}

turbulence.measured:
  type: airside.datasets.PartsDataset
  filepath: ${globals:out}/03_primary/turbulence/measured
  tables: [sectors, scans, left_out]
  metadata: {kedro-viz: {layer: primary}}

turbulence.simulated_sectors:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/04_feature/turbulence/simulated_sectors.parquet
  metadata: {kedro-viz: {layer: feature}}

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

turbulence.model:
  type: airside.datasets.ModelDataset
  filepath: ${globals:out}/06_models/turbulence
  models: ${globals:models}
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

turbulence.approaches:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/turbulence/approaches.parquet
  csv: true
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

turbulence.report:
  type: airside.datasets.PageDataset
  filepath: ${globals:out}/08_reporting/turbulence
  metadata: {kedro-viz: {layer: reporting}}

turbulence.figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/turbulence.png
  metadata: {kedro-viz: {layer: reporting}}
