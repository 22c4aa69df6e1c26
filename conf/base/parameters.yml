# Shared by all pipelines. Put your own values in conf/local/parameters.yml, which git ignores,
# or pass them as --params key=value,block.key=value.

# The root of everything that a run writes.
out: data
# With --tags=apply: a colleague's folder of models, in place of those under `out`.
models: null
# The same seed, inputs and machine give the same tables.
seed: 0
# The address of a Dask scheduler, such as tcp://127.0.0.1:8786. While null, partitions are worked through here.
scheduler: null
# Whether a damaged file among many is left out and listed in the report. Otherwise it stops the run.
skip_damaged_files: false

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
# Radar echo tops: CF netCDF, NEXRAD Level III, KNMI HDF5, or DeepTP's grids.
echo_tops: null
# The ICAO or IATA code of the arrival airport, or a list of them. While null, each flight's is inferred.
# It also gives the runways beside a LiDAR whose site has none.
airport: null
# A table of icao24 or flight_id, typecode and, optionally, mass_kg.
aircraft: null
# Runways in the columns of OurAirports' runways.csv, in place of the packaged ones of 2022.
runways: null
# GeoJSON polygons with floor_ft, ceiling_ft, minimum_nm and minimum_ft: where your own separation minima apply.
airspace: null
# A table of airport, entry_sector, runway and reference_s, such as an earlier run of holding wrote.
reference_times: null
# METARs: IEM's CSV, Ogimet's text, NOAA's cache, or one report on each line.
metars: null
# A table of airport, start_time, end_time and reason.
regulations: null
# In place of flights, METARs and regulations: a ready table of half hours, like the holding paper's.
holding_table: null
# A table to augment, and the name of its column of classes.
table: null
label: null

# The IANA zone, such as Europe/Paris, of an input's times where they carry none. While null, they are UTC.
timezones:
  scans: null
  pilot_reports: null
  flights: null
  echo_tops: null
  metars: null
  regulations: null
  holding_table: null
  table: null

# For --watch. See docs/live.md.
watch:
  # The pause between looks at the input. Our choice: a small part of the 2 s in which an alert is due.
  poll_s: 0.1
  # A file that is read whole must have been left alone for this long. Raise it if files come over a slow link.
  settle_s: 0.3
  # After this long with nothing new, a feed shows as no data.
  quiet_after_s:
    # A position is stale after 15 s.
    flights: 15.0
    # Our choice. Sweeps for wind shear repeat every 1 to 3 minutes; raise it for a LiDAR that scans less often.
    scans: 300.0

# In each pipeline's own file, `default_inputs` lists its inputs, and what each is while you give it none of them.
