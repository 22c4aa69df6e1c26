# Plain lines, so that paths can be copied whole. Set kedro to INFO to see every dataset and node.
version: 1
disable_existing_loggers: false

formatters:
  plain:
    format: "%(asctime)s %(message)s"
    datefmt: "%H:%M:%S"

handlers:
  console:
    class: logging.StreamHandler
    formatter: plain
    stream: ext://sys.stdout

loggers:
  airside:
    level: INFO
  kedro:
    level: WARNING
  # Kedro logs a failure, and how to resume from it, before raising it. A failed run keeps nothing to resume from.
  kedro.runner:
    level: CRITICAL
  kedro.pipeline.node:
    level: CRITICAL
  # Nodes name their heavy types for mypy alone, and Kedro would warn of each.
  kedro.validation.type_extractor:
    level: ERROR
  kedro_viz:
    level: ERROR
  matplotlib:
    level: ERROR

root:
  level: WARNING
  handlers: [console]
