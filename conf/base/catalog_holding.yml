holding.measured:
  type: airside.datasets.PartsDataset
  filepath: ${globals:out}/03_primary/holding/measured
  tables: [holdings, arrivals, routes, steps, paths, tally]
  metadata: {kedro-viz: {layer: primary}}

holding.timed_arrivals:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/04_feature/holding/timed_arrivals.parquet
  metadata: {kedro-viz: {layer: feature}}

holding.references:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/04_feature/holding/references.parquet
  metadata: {kedro-viz: {layer: feature}}

holding.fuelled:
  type: airside.datasets.PartsDataset
  filepath: ${globals:out}/04_feature/holding/fuelled
  tables: [holdings, arrivals, slices]
  metadata: {kedro-viz: {layer: feature}}

holding.labelled_periods:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/05_model_input/holding/periods.parquet
  metadata: {kedro-viz: {layer: model_input}}

holding.model:
  type: airside.datasets.ModelDataset
  filepath: ${globals:out}/06_models/holding
  models: ${globals:models}
  kind: airside.holding.causes.model.CauseModel
  metadata: {kedro-viz: {layer: models}}

holding.holdings:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/holdings.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

holding.holdings_geojson:
  type: airside.datasets.GeoJSONDataset
  filepath: ${globals:out}/07_model_output/holding/holdings.geojson
  metadata: {kedro-viz: {layer: model_output}}

holding.arrivals:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/arrivals.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

holding.periods:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/periods.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

holding.days:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/days.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

holding.reference_times:
  type: airside.datasets.TableDataset
  filepath: ${globals:out}/07_model_output/holding/reference_times.parquet
  csv: true
  metadata: {kedro-viz: {layer: model_output}}

holding.report:
  type: airside.datasets.PageDataset
  filepath: ${globals:out}/08_reporting/holding
  metadata: {kedro-viz: {layer: reporting}}

holding.figure:
  type: airside.datasets.FigureDataset
  filepath: ${globals:out}/08_reporting/holding.png
  metadata: {kedro-viz: {layer: reporting}}
