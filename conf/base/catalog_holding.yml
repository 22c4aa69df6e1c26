# The globals come from the parameters, through airside.config.

holding.flight_files:
  type: airside.datasets.InputDataset
  out: ${globals:out}
  key: flights
  value: ${globals:inputs.holding.flights}
  metadata: {kedro-viz: {layer: raw}}

holding.aircraft_files:
  type: airside.datasets.InputDataset
  out: ${globals:out}
  key: aircraft
  value: ${globals:inputs.holding.aircraft}
  metadata: {kedro-viz: {layer: raw}}

holding.metar_files:
  type: airside.datasets.InputDataset
  out: ${globals:out}
  key: metars
  value: ${globals:inputs.holding.metars}
  metadata: {kedro-viz: {layer: raw}}

holding.regulation_files:
  type: airside.datasets.InputDataset
  out: ${globals:out}
  key: regulations
  value: ${globals:inputs.holding.regulations}
  metadata: {kedro-viz: {layer: raw}}

holding.table_files:
  type: airside.datasets.InputDataset
  out: ${globals:out}
  key: holding_table
  value: ${globals:inputs.holding.holding_table}
  metadata: {kedro-viz: {layer: raw}}

holding.ingested:
  type: airside.datasets.PartsDataset
  out: ${globals:out}
  location: 02_intermediate/holding/ingested
  tables: [points, counts, files]
  metadata: {kedro-viz: {layer: intermediate}}

holding.measured:
  type: airside.datasets.PartsDataset
  out: ${globals:out}
  location: 03_primary/holding/measured
  tables: [holdings, arrivals, slices, paths, tally]
  metadata: {kedro-viz: {layer: primary}}

holding.labelled_periods:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 05_model_input/holding/periods.parquet
  metadata: {kedro-viz: {layer: model_input}}

holding.model:
  type: airside.datasets.ModelDataset
  out: ${globals:out}
  location: 06_models/holding
  models: ${globals:models}
  model: airside.holding.causes.model.CauseModel
  metadata: {kedro-viz: {layer: models}}

holding.holdings:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 07_model_output/holding/holdings.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

holding.arrivals:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 07_model_output/holding/arrivals.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

holding.periods:
  type: airside.datasets.TableDataset
  out: ${globals:out}
  location: 07_model_output/holding/periods.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

holding.report:
  type: airside.datasets.ReportDataset
  out: ${globals:out}
  location: 08_reporting/holding
  metadata: {kedro-viz: {layer: reporting}}
