# Shared by all pipelines. Put your own values in conf/local/parameters.yml, which git ignores,
# or pass them as --params key=value,block.key=value.

# The root of everything that a run writes.
out: data
# With --tags=apply: a colleague's folder of models, in place of those under `out`.
models: null
# The same seed, inputs and machine give the same tables.
seed: 0

# Each input is a file, a folder, a glob, a list of these, sample:NAME or public:NAME.
# LiDAR scans: WindScanner, CfRadial, WindCube, ARM, Halo, or a table with a row for each gate.
scans: null
# Where the LiDAR and the runways are: a YAML file, or its keys right here. See docs/your-data.md.
site: null
# A table of time, latitude, longitude, altitude (ft) and turbulence, or an Iowa Mesonet export.
pilot_reports: null
# Aircraft positions: tables in any layout of parameters_flights.yml, readsb traces or SBS logs.
# Each entry of a list is split and scored as a data set of its own.
flights: null

# What a pipeline runs on when you give it none of its inputs.
default_inputs:
  turbulence:
    scans: sample:simulated_lidar
    site: sample:simulated_lidar
    pilot_reports: sample:simulated_lidar
  trajectory:
    flights: [sample:quickstart, sample:switzerland]
