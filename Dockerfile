ARG GO_IMAGE=golang:1.26

FROM --platform=$BUILDPLATFORM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY server server
COPY patchers patchers
COPY schemas schemas
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags="-s -w -X main.buildVersion=$VERSION" -o /farrier ./cmd/farrier

# The service talks only to the API server and source-controller, so it needs
# no system files.
FROM scratch
COPY --from=build /farrier /farrier
USER 65532:65532
EXPOSE 8080 9443
ENTRYPOINT ["/farrier"]
CMD ["serve", "--listen=:8080"]
