package reconciler

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/objectmeta"
	"brolly.dev/brolly/internal/status"
)

// Metric describes one metric of a resource. Each of its series has the labels kind, namespace, name and stack.
type Metric struct {
	desc  *prometheus.Desc
	value prometheus.ValueType
}

func newMetric(name, help string, value prometheus.ValueType, labels []string) *Metric {
	return &Metric{prometheus.NewDesc("brolly_"+name, help, append([]string{"kind", "namespace", "name", "stack"}, labels...), nil), value}
}

// NewGauge describes a gauge, with its additional labels.
func NewGauge(name, help string, labels ...string) *Metric {
	return newMetric(name, help, prometheus.GaugeValue, labels)
}

// NewCounter describes a counter, with its additional labels.
func NewCounter(name, help string, labels ...string) *Metric {
	return newMetric(name, help, prometheus.CounterValue, labels)
}

var (
	readyMetric   = NewGauge("ready", "Whether the resource is Ready.")
	stalledMetric = NewGauge("stalled", "Whether the resource is Stalled, and so needs a person.")
	pausedMetric  = NewGauge("paused", "Whether the resource is paused.")
	driftMetric   = NewCounter("drift_repairs_total", "Edits to the resource's objects that the operator has undone.")
)

type counterKey struct {
	metric *Metric
	label  string
}

// IncrementCounter adds one to a resource's counter, which has at most one additional label.
func (c *Client) IncrementCounter(owner client.Object, metric *Metric, label ...string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	// A scrape may be reading the old one.
	counts := map[counterKey]float64{}
	maps.Copy(counts, c.getCounters(owner))
	counts[counterKey{metric, strings.Join(label, "")}]++
	c.counters.Add(owner.GetUID(), counts)
}

func (c *Client) getCounters(owner client.Object) map[counterKey]float64 {
	counts, _ := c.counters.Get(owner.GetUID())
	return counts
}

// Series receives one resource's samples.
type Series struct {
	labels []string
	counts map[counterKey]float64
	out    chan<- prometheus.Metric
}

// Set emits a sample.
func (s Series) Set(metric *Metric, value float64, labels ...string) {
	s.out <- prometheus.MustNewConstMetric(metric.desc, metric.value, value, slices.Concat(s.labels, labels)...)
}

// SetBool emits 1 or 0.
func (s Series) SetBool(metric *Metric, isTrue bool, labels ...string) {
	value := 0.0
	if isTrue {
		value = 1
	}
	s.Set(metric, value, labels...)
}

// SetTimestamp emits a timestamp in seconds since 1970, unless it is zero.
func (s Series) SetTimestamp(metric *Metric, timestamp time.Time, labels ...string) {
	if !timestamp.IsZero() {
		s.Set(metric, float64(timestamp.Unix()), labels...)
	}
}

// SetCounter emits what IncrementCounter has counted. A counter must be seen at 0 for its first increment to show.
func (s Series) SetCounter(metric *Metric, label ...string) {
	s.Set(metric, s.counts[counterKey{metric, strings.Join(label, "")}], label...)
}

// collector reads the cache at each scrape, so a resource's series are removed with it.
type collector[T v1.Resource] struct {
	*Client
	collect func(T, Series)
}

// Start runs only in the leader, so that two pods never report one resource.
func (m *collector[T]) Start(ctx context.Context) error {
	if err := ctrlmetrics.Registry.Register(m); err != nil {
		return err
	}
	<-ctx.Done()
	ctrlmetrics.Registry.Unregister(m)
	return nil
}

// Describe emits only what distinguishes this collector from that of another kind.
func (m *collector[T]) Describe(out chan<- *prometheus.Desc) {
	out <- prometheus.NewDesc("brolly_collector", "", nil, prometheus.Labels{"kind": kube.KindName(newObject[T]())})
}

func (m *collector[T]) Collect(out chan<- prometheus.Metric) {
	all, err := kube.List(context.Background(), m, newObject[T](), client.UnsafeDisableDeepCopy)
	if err != nil {
		out <- prometheus.NewInvalidMetric(readyMetric.desc, err)
	}
	for _, object := range all {
		resource := object.(T)
		lifecycle, common := resource.Common()
		stack := objectmeta.BuildLabels(m.Operator, object)[v1.LabelStack]
		series := Series{[]string{kube.KindName(object), object.GetNamespace(), object.GetName(), stack}, m.getCounters(object), out}
		series.SetBool(readyMetric, status.FromConditions(resource).IsReady())
		series.SetBool(stalledMetric, meta.IsStatusConditionTrue(common.Conditions, v1.Stalled))
		series.SetBool(pausedMetric, lifecycle.Paused)
		series.SetCounter(driftMetric)
		m.collect(resource, series)
	}
}
