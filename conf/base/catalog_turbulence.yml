# The globals come from the parameters, through airside.config.

turbulence.scan_files:
  type: airside.datasets.InputDataset
  out: ${globals:out}
  key: scans
  value: ${globals:inputs.turbulence.scans}
  required: true
  metadata: {kedro-viz: {layer: raw}}

turbulence.site_file:
  type: airside.datasets.InputDataset
  out: ${globals:out}
  key: site
  value: ${globals:inputs.turbulence.site}
  metadata: {kedro-viz: {layer: raw}}

turbulence.pilot_report_files:
  type: airside.datasets.InputDataset
  out: ${globals:out}
  key: pilot_reports
  value: ${globals:inputs.turbulence.pilot_reports}
  metadata: {kedro-viz: {layer: raw}}

turbulence.pilot_reports:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 02_intermediate/turbulence/pilot_reports.parquet
  metadata: {kedro-viz: {layer: intermediate}}

turbulence.measured:
  type: airside.datasets.PartsDataset
  out: ${globals:out}
  location: 03_primary/turbulence/measured
  tables: [sectors, scans, left_out]
  metadata: {kedro-viz: {layer: primary}}

turbulence.simulated_sectors:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 04_feature/turbulence/simulated_sectors.parquet
  metadata: {kedro-viz: {layer: feature}}

turbulence.labelled_sectors:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 05_model_input/turbulence/labelled_sectors.parquet
  metadata: {kedro-viz: {layer: model_input}}

turbulence.augmented:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 05_model_input/turbulence/augmented.parquet
  metadata: {kedro-viz: {layer: model_input}}

turbulence.control_augmented:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 05_model_input/turbulence/control_augmented.parquet
  metadata: {kedro-viz: {layer: model_input}}

turbulence.model:
  type: airside.datasets.ModelDataset
  out: ${globals:out}
  location: 06_models/turbulence
  models: ${globals:models}
  model: airside.turbulence.model.TurbulenceModel
  metadata: {kedro-viz: {layer: models}}

turbulence.edr:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 07_model_output/turbulence/edr.parquet
  csv: true
  chunked: true
  metadata: {kedro-viz: {layer: model_output}}

turbulence.scans:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 07_model_output/turbulence/scans.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

turbulence.approaches:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 07_model_output/turbulence/approaches.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

turbulence.pilot_check:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 07_model_output/turbulence/pilot_check.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

turbulence.edr_field:
  type: airside.datasets.FileDataset
  out: ${globals:out}
  location: 07_model_output/turbulence/edr.nc
  metadata: {kedro-viz: {layer: model_output}}

turbulence.report:
  type: airside.datasets.ReportDataset
  out: ${globals:out}
  location: 08_reporting/turbulence
  metadata: {kedro-viz: {layer: reporting}}
