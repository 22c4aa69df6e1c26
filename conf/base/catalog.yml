# Each report's first figure, for kedro-viz to show.

turbulence.figure:
  type: airside.datasets.FigureDataset
  out: ${globals:out}
  location: 08_reporting/turbulence.png
  metadata: {kedro-viz: {layer: reporting}}

trajectory.figure:
  type: airside.datasets.FigureDataset
  out: ${globals:out}
  location: 08_reporting/trajectory.png
  metadata: {kedro-viz: {layer: reporting}}

holding.figure:
  type: airside.datasets.FigureDataset
  out: ${globals:out}
  location: 08_reporting/holding.png
  metadata: {kedro-viz: {layer: reporting}}

conflict.figure:
  type: airside.datasets.FigureDataset
  out: ${globals:out}
  location: 08_reporting/conflict.png
  metadata: {kedro-viz: {layer: reporting}}

augmentation.figure:
  type: airside.datasets.FigureDataset
  out: ${globals:out}
  location: 08_reporting/augmentation.png
  metadata: {kedro-viz: {layer: reporting}}
