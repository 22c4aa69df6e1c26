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
  matplotlib:
    level: ERROR

root:
  level: WARNING
  handlers: [console]
