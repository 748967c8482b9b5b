version: "2"

run:
  build-tags: [proof]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    gocognit:
      min-complexity: 30
    errcheck:
      # Closing what was only read cannot lose data; writers check Close themselves.
      exclude-functions:
        - (*os.File).Close
        - (*os.Root).Close
        - (io.Closer).Close
        - (*database/sql.DB).Close
        - (*database/sql.Rows).Close
        - (*github.com/go-git/go-git/v5/storage/filesystem.ObjectStorage).Close
    forbidigo:
      forbid:
        - pattern: ^(os\.(Getenv|LookupEnv|Environ|UserHomeDir|Getwd|Stdout)|fmt\.Print.*)$
          msg: only cmd reads the environment or writes to stdout
    depguard:
      rules:
        collectors:
          files: ["**/evidence/**", "**/schemas/**", "!$test"]
          deny:
            - pkg: mcp-recover/tools
              desc: data flows from evidence to tools
            - pkg: mcp-recover/render
              desc: data flows from evidence to render
        protocol:
          files: ["!**/tools/**", "!**/cmd/**"]
          deny:
            - pkg: github.com/mark3labs/mcp-go
              desc: only tools and cmd know MCP
        pure:
          files:
            - "**/evidence/{timeline,task,decide,shell,verdict}/**"
            - "!$test"
          deny:
            - pkg: os
              desc: these packages judge what they are given, and look nothing up
  exclusions:
    rules:
      - path: (^cmd/|^internal/fixture/kill\.go$|_test\.go$)
        linters: [forbidigo]
      # Deprecated names are still promised, or still all that editors have, so they are tested.
      - path: ^tools/roots_test\.go$
        text: SA1019
        linters: [staticcheck]

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [mcp-recover]
