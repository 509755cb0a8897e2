version: "2"
run:
  allow-parallel-runners: true
linters:
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - usetesting
  settings:
    misspell:
      ignore-rules: [colour]
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      # Results are exact, so floats are compared for equality.
      disable: [float-compare, require-error]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
