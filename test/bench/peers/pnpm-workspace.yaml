# A workspace of its own, which keeps the peers out of the default install.
allowBuilds:
  msgpackr-extract: false
