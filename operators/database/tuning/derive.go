// Package tuning chooses PostgreSQL's settings, and checks the user's.
package tuning

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"brolly.dev/brolly/internal/pods"
)

// Settings maps a parameter's name to its value.
type Settings = map[string]string

const (
	mebibyte    = 1 << 20
	connections = 200
)

// Sizes holds the settings of which a replica's must be at least its primary's. They are constant,
// so that no change of resources ever has to restart the primary first.
var Sizes = Settings{
	"max_connections":           strconv.Itoa(connections),
	"max_worker_processes":      "32",
	"max_wal_senders":           "32",
	"max_locks_per_transaction": "128",
	"max_prepared_transactions": "0",
}

// WithDefaultRequests returns an instance's resources, with the default requests.
func WithDefaultRequests(given *corev1.ResourceRequirements) corev1.ResourceRequirements {
	resources := *cmp.Or(given.DeepCopy(), &corev1.ResourceRequirements{})
	if resources.Requests == nil {
		resources.Requests = corev1.ResourceList{}
	}
	for name, amount := range map[corev1.ResourceName]string{corev1.ResourceCPU: "100m", corev1.ResourceMemory: "512Mi"} {
		_, requested := resources.Requests[name]
		if _, limited := resources.Limits[name]; !requested && !limited {
			resources.Requests[name] = resource.MustParse(amount)
		}
	}
	return resources
}

// CheckResources returns an error for resources that no instance could run with.
func CheckResources(resources corev1.ResourceRequirements) error {
	minimum := resource.MustParse("256Mi")
	if limit, limited := resources.Limits[corev1.ResourceMemory]; limited && limit.Cmp(minimum) < 0 {
		return fmt.Errorf("resources.limits.memory: %s is too little; an instance needs %s", &limit, &minimum)
	}
	return pods.CheckResources(&resources)
}

// ForPod returns the settings that follow from a pod's resources. They are stored in the pod's
// template, so that no instance ever runs with those of another size. To change a formula here
// would restart every database.
func ForPod(resources corev1.ResourceRequirements) Settings {
	getGuaranteed := func(name corev1.ResourceName) *resource.Quantity {
		amount := resources.Requests[name]
		if amount.IsZero() {
			amount = resources.Limits[name]
		}
		return &amount
	}
	memory, cores := getGuaranteed(corev1.ResourceMemory).Value()/mebibyte, getGuaranteed(corev1.ResourceCPU).Value()
	return Settings{
		"shared_buffers":                   formatMegabytes(max(memory/4, 32)),
		"effective_cache_size":             formatMegabytes(max(memory*3/4, 96)),
		"maintenance_work_mem":             formatMegabytes(clamp(memory/16, 16, 2048)),
		"work_mem":                         formatMegabytes(clamp(memory/2/connections, 4, 256)),
		"max_parallel_workers":             strconv.FormatInt(clamp(cores, 1, 24), 10),
		"max_parallel_workers_per_gather":  strconv.FormatInt(clamp(cores/2, 0, 4), 10),
		"max_parallel_maintenance_workers": strconv.FormatInt(clamp(cores/2, 0, 4), 10),
	}
}

// ForVolume returns the settings that follow from a volume's size. All of them reload.
func ForVolume(size resource.Quantity) Settings {
	space := size.Value() / mebibyte
	wal := clamp(space/10, 64, 16384)
	return Settings{
		"max_wal_size":  formatMegabytes(wal),
		"min_wal_size":  formatMegabytes(max(wal/8, 32)),
		"wal_keep_size": formatMegabytes(clamp(space/40, 16, 1024)),
		// A replica that is unavailable must not fill the primary's disk. Past this, it is rebuilt.
		"max_slot_wal_keep_size": formatMegabytes(max(space/5, 64)),
	}
}

// Fixed returns the settings that are the same wherever a major version runs.
func Fixed(version int) Settings {
	settings := maps.Clone(fixedSettings)
	maps.Copy(settings, Sizes)
	if version == 16 {
		settings["wal_compression"] = "pglz" // The image's is built without lz4.
	}
	return settings
}

var fixedSettings = Settings{
	"timezone":                   "UTC",
	"log_timezone":               "UTC",
	"default_text_search_config": "pg_catalog.english",
	"random_page_cost":           "1.1",
	"wal_compression":            "lz4",
	"max_replication_slots":      "32",
	"jit":                        "off", // The image has no LLVM.
	// After a switchover, commits wait for a replica to reach the new primary. It would try every 5 s.
	"wal_retrieve_retry_interval": "200ms",
	// Of two instances, commits wait for a replica whose node has died until this has passed. The default is a minute.
	"wal_sender_timeout": "10s",
	// Find clients whose node has died within a minute, not two hours: they may hold locks.
	"tcp_keepalives_idle":     "30",
	"tcp_keepalives_interval": "10",
	"tcp_keepalives_count":    "3",
}

func clamp(value, minimum, maximum int64) int64 { return min(max(value, minimum), maximum) }
func formatMegabytes(count int64) string        { return fmt.Sprintf("%dMB", count) }
