# The paper's own table, scored over many splits.
default_inputs:
  holding: {flights: null, metars: null, regulations: null, holding_table: "public:holdings"}

holding:
  learning: {splits: 20}
