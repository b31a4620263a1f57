// Package hubd holds the description of the hub's API. The program is in cmd/hubd.
package hubd

import _ "embed"

// OpenAPI is the content of openapi.yaml.
//
//go:embed openapi.yaml
var OpenAPI []byte
