# Makes the release archives in .release/dist. docs/development.md says how to run it.
version: 2
project_name: glrs
dist: .release/dist

before:
  hooks:
    - go run ./cmd/release .release/files

builds:
  - main: ./cmd/glrs
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    # Go records the tag or the commit, which is what glrs --version prints.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs
      - examples
      - { src: .release/files, dst: . }

checksum:
  name_template: checksums.txt

changelog:
  disable: true

# There is nowhere to publish to.
release:
  disable: true
