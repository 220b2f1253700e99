VERSION ?= $(shell packaging/version)
GOBUILD = CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X hostcast/internal/version.stamp=$(VERSION)"
COMMANDS = ./cmd/hostcast ./cmd/hostcast-fleet
ARCHES ?= amd64 arm64 armv7 armv6

.PHONY: build run test release release-macos bench-footprint clean

build:
	$(GOBUILD) -o bin/ $(COMMANDS)

run: build
	@bin/hostcast-fleet demo

test:
	go test ./...

release:
	rm -rf dist
	$(MAKE) $(ARCHES:%=release-linux-%) release-macos
	cd dist && sha256sum hostcast_* >SHA256SUMS

release-linux-%:
	GOOS=linux GOARCH=$(subst armv,arm GOARM=,$*) $(GOBUILD) -o dist/linux_$*/ $(COMMANDS)
	VERSION='$(VERSION)' packaging/release $* dist/linux_$* dist

# Nothing is shipped for macOS, but the commands that read files work there.
release-macos:
	GOOS=darwin GOARCH=arm64 $(GOBUILD) $(COMMANDS)

# Three to four minutes. docs/footprint.md explains FLAGS="-real -year".
bench-footprint:
	@$(GOBUILD) -o bin/ ./cmd/hostcast
	@go run ./bench/footprint $(FLAGS) bin/hostcast

clean:
	rm -rf bin dist
