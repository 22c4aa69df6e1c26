# What the pipelines share. Any entry of these files may be replaced in conf/local/catalog.yml: see docs/extending.md.
# ${globals:out} and ${globals:models} come from the parameters, and so do the files of each InputDataset.

raw.flights:
  type: airside.datasets.InputDataset
  parameter: flights
  metadata: {kedro-viz: {layer: raw}}

raw.echo_tops:
  type: airside.datasets.InputDataset
  parameter: echo_tops
  metadata: {kedro-viz: {layer: raw}}

raw.aircraft:
  type: airside.datasets.InputDataset
  parameter: aircraft
  metadata: {kedro-viz: {layer: raw}}

raw.runways:
  type: airside.datasets.InputDataset
  parameter: runways
  metadata: {kedro-viz: {layer: raw}}

raw.airspace:
  type: airside.datasets.InputDataset
  parameter: airspace
  metadata: {kedro-viz: {layer: raw}}

raw.reference_times:
  type: airside.datasets.InputDataset
  parameter: reference_times
  metadata: {kedro-viz: {layer: raw}}

raw.metars:
  type: airside.datasets.InputDataset
  parameter: metars
  metadata: {kedro-viz: {layer: raw}}

raw.regulations:
  type: airside.datasets.InputDataset
  parameter: regulations
  metadata: {kedro-viz: {layer: raw}}

raw.holding_table:
  type: airside.datasets.InputDataset
  parameter: holding_table
  metadata: {kedro-viz: {layer: raw}}

raw.scans:
  type: airside.datasets.InputDataset
  parameter: scans
  required: true
  metadata: {kedro-viz: {layer: raw}}

raw.site:
  type: airside.datasets.InputDataset
  parameter: site
  metadata: {kedro-viz: {layer: raw}}

raw.pilot_reports:
  type: airside.datasets.InputDataset
  parameter: pilot_reports
  metadata: {kedro-viz: {layer: raw}}

raw.table:
  type: airside.datasets.InputDataset
  parameter: table
  required: true
  metadata: {kedro-viz: {layer: raw}}

# The cleaned points, in a file for each day.
ingest.points:
  type: airside.datasets.PartsDataset
  filepath: ${globals:out}/02_intermediate/ingest/points
  metadata: {kedro-viz: {layer: intermediate}}

# A row for each flight.
ingest.flights:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/02_intermediate/ingest/flights.parquet
  metadata: {kedro-viz: {layer: intermediate}}

# What became of the rows that were read.
ingest.counts:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/02_intermediate/ingest/counts.parquet
  metadata: {kedro-viz: {layer: intermediate}}

# How each file was understood.
ingest.files:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/02_intermediate/ingest/files.parquet
  metadata: {kedro-viz: {layer: intermediate}}

# In no layer: it feeds the features of other models.
predictor.model:
  type: airside.datasets.ModelDataset
  filepath: ${globals:out}/06_models/predictor
  kind: airside.prediction.model.TrajectoryModel
