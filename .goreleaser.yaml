version: 2
project_name: mcp-recover

builds:
  - main: ./cmd/mcp-recover
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: ["README*", "LICENSE*", CHANGELOG.md, docs]

checksum:
  name_template: checksums.txt

release:
  # Without a token the archives are only built, and the checkout needs no remote.
  disable: '{{ not (isEnvSet "GITHUB_TOKEN") }}'
