package tuning

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/testkit"
)

func TestParse(t *testing.T) {
	for parameters, expected := range map[string]string{
		`{max_connections: 300, jit: off, random_page_cost: 1.1, TimeZone: "it's"}`: "map[jit:off max_connections:300 random_page_cost:1.1 timezone:it's]",
		`{max_connections: "300", temp_file_limit: 10000000000}`:                    "map[max_connections:300 temp_file_limit:10000000000]",
		`{pg_stat_statements.max: 5000}`:                                            "map[pg_stat_statements.max:5000]",

		`{work_mem: "1MB\nfsync = off"}`:     `parameters["work_mem"]: must be one line`,
		`{"a = 1 #": x}`:                     "is not a valid parameter name",
		`{search_path: [a, b]}`:              `write a list as "a, b"`,
		`{work_mem: null}`:                   "needs text",
		`{work_mem: 1MB, WORK_MEM: 2MB}`:     "is given twice",
		`{SSL: off}`:                         "managed by Brolly",
		`{archive_command: sh}`:              "managed by Brolly",
		`{include: /etc/passwd}`:             "managed by Brolly",
		`{wal_level: minimal}`:               "replica or logical",
		`{max_connections: 10}`:              "a whole number from 25",
		`{max_prepared_transactions: "010"}`: "a whole number from 0",
	} {
		settings, err := Parse(testkit.Decode[v1.Postgres](t, "parameters: "+parameters).Parameters)
		if actual := fmt.Sprint(settings, err); !strings.Contains(actual, expected) {
			t.Errorf("%s: got %s, expected %s", parameters, actual, expected)
		}
	}
}

func TestSettingsFollowResources(t *testing.T) {
	for resources, expected := range map[string]string{
		`{}`:                                  "128MB 4MB 0",
		`limits: {memory: 1Gi}`:               "256MB 4MB 0",
		`requests: {memory: 64Gi, cpu: "16"}`: "16384MB 163MB 4",
		`{requests: {memory: 2Gi, cpu: 1500m}, limits: {memory: 8Gi}}`: "512MB 5MB 1",
	} {
		settings := ForPod(WithDefaultRequests(testkit.Decode[corev1.ResourceRequirements](t, resources)))
		actual := settings["shared_buffers"] + " " + settings["work_mem"] + " " +
			settings["max_parallel_workers_per_gather"]
		if actual != expected {
			t.Errorf("%s: got %s, expected %s", resources, actual, expected)
		}
	}
}
