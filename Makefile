.PHONY: build demo test conformance reliability race lint

# Tests reach loopback only, so nothing may ask the instance metadata address.
test conformance reliability race: export AWS_EC2_METADATA_DISABLED = true

build:
	go build -o bin/shiftwiz ./cmd/shiftwiz

# Leaving with Ctrl+C, exit code 130, is part of the demo and no error.
demo: build
	@bin/shiftwiz demo || test $$? = 130

test:
	go test ./...

# Needs moto, kube-apiserver, etcd, OpenTofu with its providers, and data that others wrote: see docs/conformance.md.
conformance:
	go test -tags conformance -count=1 -timeout 30m ./flows/conformance

# Every crash point and many seeds, of which `test` runs a sample: see docs/reliability.md.
reliability:
	go test -C flows/reliability -timeout 60m -full
	go test -count=1 -timeout 30m ./cmd/shiftwiz -run KilledAtRandom -kill-rounds 4

race:
	go test -race -timeout 30m ./...

lint:
	go vet -tags conformance ./...
	golangci-lint run
