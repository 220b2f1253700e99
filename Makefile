VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
GOBUILD = CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X hostcast/internal/version.stamp=$(VERSION)"

.PHONY: build test clean

build:
	$(GOBUILD) -o bin/ ./cmd/hostcast ./cmd/hostcast-fleet

test:
	go test ./...

clean:
	rm -rf bin dist
