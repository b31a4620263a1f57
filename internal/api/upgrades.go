package api

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
)

func (a *API) compare(w http.ResponseWriter, r *http.Request, ref model.Ref) error {
	report, err := a.Catalog.Compare(r.Context(), ref, reply.Param(r, "from"), reply.Param(r, "to"))
	if err != nil {
		return err
	}
	return reply.JSON(w, http.StatusOK, report)
}

func (a *API) upgradePath(w http.ResponseWriter, r *http.Request, ref model.Ref) error {
	if ref.Method != model.MethodOLM {
		return model.Errorf(model.ErrInvalid, "only OLM packages have an upgrade graph")
	}
	release, err := a.Catalog.Release(r.Context(), ref, reply.Param(r, "version"))
	if err != nil {
		return err
	}
	p, err := a.Catalog.Package(r.Context(), ref)
	if err != nil {
		return err
	}
	route, err := compare.RouteIn(p, r.URL.Query().Get("channel"), release.Version)
	if err != nil {
		return err
	}
	return reply.JSON(w, http.StatusOK, route)
}

func (a *API) lookup(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	matches, err := a.Catalog.Lookup(r.Context(),
		catalog.LookupQuery{Image: query.Get("image"), GVK: query.Get("gvk"), Digest: query.Get("digest"), Name: query.Get("name")})
	if err != nil {
		return err
	}
	return page(w, r, matches)
}

// maxCheckBody holds two of the largest CRDs that an API server accepts, with room to spare.
const maxCheckBody = 25 << 20

// checking bounds the memory of checks, which anyone may ask for.
var checking = semaphore.NewWeighted(2 * yamldoc.MaxValues)

// A definition is a CRD as a JSON object, or as YAML within a string.
type definition []byte

func (d *definition) UnmarshalJSON(data []byte) error {
	if text := ""; json.Unmarshal(data, &text) == nil {
		*d = []byte(text)
	} else {
		*d = slices.Clone(data)
	}
	return nil
}

func check(w http.ResponseWriter, r *http.Request) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxCheckBody))
	if err != nil {
		return err
	}
	var request struct{ Old, New definition }
	if err := json.Unmarshal(body, &request); err != nil || len(request.Old) == 0 || len(request.New) == 0 {
		return model.Errorf(model.ErrInvalid, `the body must be JSON, {"old": CRD, "new": CRD}, each an object or a string of YAML`)
	}
	old, fresh := yamldoc.Weight(request.Old), yamldoc.Weight(request.New)
	if max(old, fresh) > yamldoc.MaxValues {
		return model.Errorf(model.ErrInvalid, "a side has over %d values: send one CRD at a time", yamldoc.MaxValues)
	}
	weight := int64(old + fresh)
	waiting, cancel := context.WithTimeout(r.Context(), time.Second) // it holds a turn that readers need
	defer cancel()
	if checking.Acquire(waiting, weight) != nil {
		return model.Errorf(model.ErrUnavailable, "the hub is busy with other checks; try again in a second")
	}
	defer checking.Release(weight)
	report, err := compare.CRDs(request.Old, request.New)
	if err != nil {
		return err
	}
	return reply.JSON(w, http.StatusOK, report)
}
