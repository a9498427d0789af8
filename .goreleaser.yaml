version: 2
project_name: shiftwiz

# `make dist` sets VERSION and COMMIT.
snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - &build
    id: linux
    main: ./cmd/shiftwiz
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }} -X main.commit={{ .Env.COMMIT }}"]
    targets: [linux_amd64_v1]
  # Each target compiles the cloud SDKs from scratch, which takes minutes.
  - <<: *build
    id: others
    targets: [linux_arm64, darwin_amd64_v1, darwin_arm64, windows_amd64_v1]
    skip: '{{ eq (envOrDefault "ONLY" "") "linux" }}'

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, docs/**/*, docs/*.md, assets/examples/*, assets/shiftwiz.schema.json]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
