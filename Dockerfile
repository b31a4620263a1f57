FROM --platform=$BUILDPLATFORM golang:1.27-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /hubd ./cmd/hubd

FROM alpine:3.22
# hubd runs git to read repositories; tini reaps what a cancelled git leaves behind.
RUN apk add --no-cache ca-certificates git tini \
    && adduser -D -u 65532 -h /var/lib/hubd hubd
COPY --from=build /hubd /usr/local/bin/hubd
USER 65532:65532
WORKDIR /var/lib/hubd
ENV HUBD_LISTEN=:8080 HUBD_DATA_DIR=/var/lib/hubd
EXPOSE 8080
ENTRYPOINT ["tini", "--", "hubd"]
CMD ["serve"]
