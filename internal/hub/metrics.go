package hub

import (
	"cmp"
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
	databaseUp      = prometheus.NewDesc("hubd_database_up", "Whether Postgres answered this scrape.", nil, nil)
	queueDepth      = prometheus.NewDesc("hubd_queue_depth", "Jobs that wait for a worker.", nil, nil)
	sourceCount     = prometheus.NewDesc("hubd_sources", "Polled sources, by the outcome of their last sync.", []string{"state"}, nil)
	sourceState     = prometheus.NewDesc("hubd_source_state", "1, for the outcome of a curated source's last sync.", []string{"source", "state"}, nil)
	sourceInterval  = prometheus.NewDesc("hubd_source_interval_seconds", "How often a curated source is polled.", []string{"source"}, nil)
	sourceStaleness = prometheus.NewDesc("hubd_source_staleness_seconds", "Time since a curated source was last synced in full.", []string{"source"}, nil)
)

func (h *Hub) newMetrics(c *catalog.Catalog) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
			err := h.collectStored(c.View(), metrics)
			if err != nil {
				h.config.Log.Warn().Err(err).Msg("could not read the metrics from the database")
			}
			metrics <- prometheus.MustNewConstMetric(databaseUp, prometheus.GaugeValue, oneIf(err == nil))
		}),
	)
	factory := promauto.With(registry)
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "hubd_operators", Help: "Operators that are listed."},
		func() float64 { return float64(len(c.View().Operators())) })
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "hubd_sources_file_refused", Help: "1 while the sources file cannot be applied."},
		func() float64 { return oneIf(h.sourcesRefused.Load()) })
	syncs := factory.NewHistogramVec(prometheus.HistogramOpts{
		Name: "hubd_sync_duration_seconds", Help: "Time taken by syncs, by their outcome.", Buckets: []float64{.05, .25, 1, 5, 30, 300},
	}, []string{"state"})
	h.Syncer.Observe = func(r ingest.Report) { syncs.WithLabelValues(string(r.State)).Observe(r.Duration.Seconds()) }
	return registry
}

// collectStored names only the curated sources that view shows: strangers must
// not be able to add series, nor learn of a hidden source.
func (h *Hub) collectStored(view *catalog.View, metrics chan<- prometheus.Metric) error {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	depth, err := h.Store.QueueDepth(ctx)
	if err != nil {
		return err
	}
	gauge(queueDepth, float64(depth))
	health, err := h.Store.SourceHealth(ctx)
	if err != nil {
		return err
	}
	counts := map[model.SourceState]float64{model.StatePending: 0, model.StateOK: 0, model.StateFailed: 0, model.StateHeld: 0}
	for _, s := range health {
		counts[s.Outcome]++
		if _, hidden := view.Source(s.Name); hidden != nil || !s.Curated {
			continue
		}
		gauge(sourceState, 1, s.Name, string(s.Outcome))
		gauge(sourceInterval, cmp.Or(time.Duration(s.Interval), ingest.DefaultInterval).Seconds(), s.Name)
		if s.LastSuccess != nil {
			gauge(sourceStaleness, time.Since(*s.LastSuccess).Seconds(), s.Name)
		}
	}
	for state, count := range counts {
		gauge(sourceCount, count, string(state))
	}
	return nil
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
