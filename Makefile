.PHONY: build demo test race lint

# Tests reach loopback only, so nothing may ask the instance metadata address.
test race: export AWS_EC2_METADATA_DISABLED = true

build:
	go build -o bin/shiftwiz ./cmd/shiftwiz

demo: build
	@bin/shiftwiz demo

test:
	go test ./...

race:
	go test -race -timeout 30m ./...

lint:
	go vet -tags conformance ./...
	golangci-lint run
