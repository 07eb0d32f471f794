export CGO_ENABLED := 0

# Programs from conda-forge, installed on demand. Point KUBE_BIN at a folder
# of your own to use its etcd, kube-apiserver, kube-scheduler and
# kube-controller-manager.
TOOLS ?= $(CURDIR)/.tools
export KUBE_BIN ?= $(TOOLS)/kube/bin
export HELM3 ?= $(TOOLS)/helm3/bin/helm
export HELM4 ?= $(TOOLS)/helm4/bin/helm
export YQ ?= $(TOOLS)/lint/bin/yq
GOLANGCI_LINT ?= $(TOOLS)/lint/bin/golangci-lint
export FARRIER := $(CURDIR)/bin/farrier

TESTFLAGS ?=

.PHONY: build test e2e conformance lint generate verify

build:
	go build -o bin/farrier ./cmd/farrier

test: build
	go test $(TESTFLAGS) ./...

e2e: build $(KUBE_BIN)/kube-apiserver $(HELM3) $(HELM4)
	go test -tags e2e -count=1 -timeout 15m $(TESTFLAGS) ./test/e2e/...

conformance: build
	$(if $(CHARTS),,$(error give CHARTS=DIR, a folder of chart archives))
	CHARTS=$(abspath $(CHARTS)) go test -count=1 $(TESTFLAGS) ./test/conformance

lint: $(GOLANGCI_LINT)
	go vet -tags e2e ./...
	$(GOLANGCI_LINT) run ./...

generate:
	go generate ./...

conda = micromamba create --quiet --yes --override-channels --channel conda-forge --prefix $(TOOLS)/$(1) $(2)

$(TOOLS)/kube/bin/kube-apiserver:
	$(call conda,kube,kubernetes-server=1.34.3 etcd)
$(TOOLS)/helm3/bin/helm:
	$(call conda,helm3,kubernetes-helm=3.19.0)
$(TOOLS)/helm4/bin/helm:
	$(call conda,helm4,kubernetes-helm=4.2.0)
$(TOOLS)/lint/bin/golangci-lint:
	$(call conda,lint,golangci-lint kustomize go-yq)
