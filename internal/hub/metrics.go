package hub

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/ingest"
	"example.com/hubd/internal/model"
)

var (
	databaseUp = prometheus.NewDesc("hubd_database_up", "Whether Postgres answered this scrape.", nil, nil)
	queueDepth = prometheus.NewDesc("hubd_queue_depth", "Jobs that wait for a worker.", nil, nil)
	sources    = prometheus.NewDesc("hubd_sources", "Polled sources, by the outcome of their last sync.", []string{"state"}, nil)
	staleness  = prometheus.NewDesc("hubd_source_staleness_seconds", "Time since a curated source was last synced in full.", []string{"source"}, nil)
)

func (h *Hub) newMetrics(c *catalog.Catalog) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
			up := 1.0
			if err := h.collectStored(c.View(), metrics); err != nil {
				h.config.Log.Warn().Err(err).Msg("could not read the metrics from the database")
				up = 0
			}
			metrics <- prometheus.MustNewConstMetric(databaseUp, prometheus.GaugeValue, up)
		}),
	)
	factory := promauto.With(registry)
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "hubd_operators", Help: "Operators that are listed."},
		func() float64 { return float64(len(c.View().Operators())) })
	syncs := factory.NewHistogramVec(prometheus.HistogramOpts{
		Name: "hubd_sync_duration_seconds", Help: "Time taken by syncs, by their outcome.", Buckets: []float64{.05, .25, 1, 5, 30, 300},
	}, []string{"state"})
	h.Syncer.Observe = func(r ingest.Report) { syncs.WithLabelValues(string(r.State)).Observe(r.Duration.Seconds()) }
	return registry
}

// collectStored names only the sources that view shows.
func (h *Hub) collectStored(view *catalog.View, metrics chan<- prometheus.Metric) error {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	depth, err := h.Store.QueueDepth(ctx)
	if err != nil {
		return err
	}
	metrics <- prometheus.MustNewConstMetric(queueDepth, prometheus.GaugeValue, float64(depth))
	health, err := h.Store.SourceHealth(ctx)
	if err != nil {
		return err
	}
	counts := map[model.SourceState]float64{model.StatePending: 0, model.StateOK: 0, model.StateFailed: 0, model.StateHeld: 0}
	for _, s := range health {
		counts[s.Outcome]++
		if _, hidden := view.Source(s.Name); hidden == nil && s.Curated && s.LastSuccess != nil {
			metrics <- prometheus.MustNewConstMetric(staleness, prometheus.GaugeValue, time.Since(*s.LastSuccess).Seconds(), s.Name)
		}
	}
	for state, count := range counts {
		metrics <- prometheus.MustNewConstMetric(sources, prometheus.GaugeValue, count, string(state))
	}
	return nil
}
