package hubtest

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"example.com/hubd"
	"example.com/hubd/internal/model"
)

// Contract returns openapi.yaml, loaded and validated.
var Contract = sync.OnceValues(func() (*openapi3.T, error) {
	doc, err := openapi3.NewLoader().LoadFromData(hubd.OpenAPI)
	if err != nil {
		return nil, err
	}
	return doc, doc.Validate(context.Background())
})

// holdToContract fails the test if next gives a reply that openapi.yaml does
// not describe, so every test that calls the API also checks its description.
func holdToContract(t testing.TB, routes func(chi.Router), next http.Handler) http.Handler {
	router := chi.NewRouter()
	routes(router)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pattern, inAPI := strings.CutPrefix(router.Find(chi.NewRouteContext(), r.Method, r.URL.EscapedPath()), model.APIPrefix)
		if !inAPI || pattern == "/*" {
			next.ServeHTTP(w, r)
			return
		}
		var body bytes.Buffer
		recorder := middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		recorder.Tee(&body)
		next.ServeHTTP(recorder, r)
		if redirect := recorder.Status()/100 == 3; redirect {
			return
		}
		if err := CheckReply(r, pattern, recorder.Status(), w.Header(), body.Bytes()); err != nil {
			t.Errorf("%s %s departs from openapi.yaml: %v", r.Method, r.URL.Path, err)
		}
	})
}

// CheckReply returns how the reply to r, whose route has pattern, departs from openapi.yaml.
func CheckReply(r *http.Request, pattern string, status int, header http.Header, body []byte) error {
	doc, err := Contract()
	if err != nil {
		return err
	}
	item := doc.Paths.Find(pattern)
	if item == nil || item.GetOperation(r.Method) == nil {
		return errors.New("the route is not described")
	}
	operation := item.GetOperation(r.Method)
	if header.Get("Content-Encoding") == "gzip" {
		if body, err = gunzip(body); err != nil {
			return err
		}
	}
	response := operation.Responses.Status(status)
	if response == nil && status < http.StatusBadRequest {
		return fmt.Errorf("status %d is not described", status)
	}
	input := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: r, Route: &routers.Route{Spec: doc, Operation: operation}},
		Status:                 status, Header: header, Options: &openapi3filter.Options{IncludeResponseStatus: true},
	}
	if err := openapi3filter.ValidateResponse(r.Context(), input.SetBodyBytes(body)); err != nil || response == nil {
		return err
	}
	var value any
	if media := response.Value.Content["application/json"]; media != nil && media.Schema != nil && json.Unmarshal(body, &value) == nil {
		return findUndescribed("reply", media.Schema.Value, value)
	}
	return nil
}

func gunzip(packed []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// findUndescribed reports a field that schema leaves out. A validator allows
// those, since clients must accept fields that are added later.
func findUndescribed(at string, schema *openapi3.Schema, value any) (err error) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if schema.Items != nil && err == nil {
				err = findUndescribed(at+"[]", schema.Items.Value, item)
			}
		}
	case map[string]any:
		fields := fieldsOf(schema)
		for name, field := range value {
			if described := fields[name]; described != nil {
				err = errors.Join(err, findUndescribed(at+"."+name, described.Value, field))
			} else if len(fields) > 0 {
				err = errors.Join(err, fmt.Errorf("%s.%s is not described", at, name))
			}
		}
	}
	return err
}

func fieldsOf(schema *openapi3.Schema) openapi3.Schemas {
	fields := openapi3.Schemas{}
	maps.Copy(fields, schema.Properties)
	for _, part := range schema.AllOf {
		maps.Copy(fields, fieldsOf(part.Value))
	}
	return fields
}
