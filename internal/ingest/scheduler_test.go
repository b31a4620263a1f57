package ingest_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
)

func awaitRelease(t *testing.T, h *hubtest.Hub, version string) {
	t.Helper()
	hubtest.Eventually(t, version+" is listed", func() bool {
		status, _ := h.Get("/api/v1/packages/s/helm/widget/releases/" + version)
		return status == http.StatusOK
	})
}

func awaitState(t *testing.T, h *hubtest.Hub, state model.SourceState) {
	t.Helper()
	hubtest.Eventually(t, "the source is "+string(state), func() bool { return hubtest.JSON[model.SourceStatus](h, "/sources/s").State == state })
}

func TestPollsSurviveAnOutage(t *testing.T) {
	repository := charttest.Serve(t, charttest.New("widget", "1.0.0"))
	var down atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		repository.ServeHTTP(w, r)
	}))
	defer front.Close()
	h := hubtest.Start(t, hubtest.Options{Background: true})
	h.Apply(settings.File{Sources: []model.Source{{Name: "s", URL: front.URL + "/charts", Interval: model.Duration(time.Second)}}})
	awaitRelease(t, h, "1.0.0")

	down.Store(true)
	awaitState(t, h, model.StateFailed)
	wantHistory(t, h, "s/helm/widget", "1.0.0(latest)")

	repository.Publish(charttest.New("widget", "1.1.0"))
	down.Store(false)
	awaitRelease(t, h, "1.1.0")
}

func TestRequestsDuringASyncCauseOneMore(t *testing.T) {
	repository := charttest.Serve(t, charttest.New("widget", "1.0.0"))
	var listings atomic.Int32
	reading, proceed := make(chan struct{}), make(chan struct{})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "index.yaml") {
			listings.Add(1)
		} else if strings.HasSuffix(r.URL.Path, "1.0.0.tgz") {
			close(reading)
			<-proceed
		}
		repository.ServeHTTP(w, r)
	}))
	defer front.Close()
	h := hubtest.Start(t, hubtest.Options{Background: true})
	h.Apply(settings.File{Sources: []model.Source{{Name: "s", URL: front.URL + "/charts", Kind: model.KindHelm}}})
	<-reading

	repository.Publish(charttest.New("widget", "1.1.0"))
	source, err := h.Store.Source(t.Context(), "s")
	for i := 0; i < 20 && err == nil; i++ {
		err = h.Scheduler.RequestSync(t.Context(), source.ID)
	}
	close(proceed)
	if err != nil {
		t.Fatal(err)
	}
	awaitRelease(t, h, "1.1.0")
	awaitState(t, h, model.StateOK)
	if listings.Load() != 2 {
		t.Errorf("the source was listed %d times", listings.Load())
	}
}

func TestAnAbandonedSyncIsTakenOver(t *testing.T) {
	repository := charttest.Serve(t, charttest.New("widget", "1.0.0"))
	h := hubtest.Start(t, hubtest.Options{Background: true})
	h.Apply(settings.File{Sources: []model.Source{{Name: "s", URL: repository.URL}}})
	awaitState(t, h, model.StateOK)

	source, err := h.Store.Source(t.Context(), "s")
	if err != nil {
		t.Fatal(err)
	}
	lease, err := h.Store.Lease(t.Context(), source.ID)
	if err != nil {
		t.Fatal(err)
	}
	repository.Publish(charttest.New("widget", "1.1.0"))
	lease.Release(t.Context())
	awaitRelease(t, h, "1.1.0")
}
