version: "2"

run:
  build-tags: [e2e, corpus, faults, bench]

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - gosec
    - misspell
    - modernize
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - (github.com/jackc/pgx/v5.Tx).Rollback
    gosec:
      excludes:
        - G104 # errcheck reports unchecked errors
        - G115 # fires on every integer conversion
        - G125 # an address is joined with a path from the same hand
        - G204 # hubd starts Postgres, git and itself by path
        - G301 # exported sites and generated files are meant to be readable
        - G302
        - G306
        - G304 # reading the files that a user names is the job
        - G404 # jitter and seeded tests need no secure randomness
        - G702 # the taint rules report any use of a flag or a request
        - G703
        - G704
        - G705
        - G706
        - G710
    misspell:
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      # Tests hold made-up secrets and talk to their own servers.
      - path: _test\.go
        linters: [gosec, noctx]

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [example.com/hubd]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
