package olm

import (
	"fmt"
	"strings"
	"testing"

	"brolly.dev/brolly/internal/testkit"
)

func TestSummary(t *testing.T) {
	versions := func(server string) string {
		return `Versions: {brolly-stack: 1.4.0, brolly-services: 1.4.2, brolly-database: 1.4.0` + server + `}, `
	}
	const umbrella = `{metadata: {name: brolly}, spec: {name: brolly-stack, channel: fast}}`
	current := versions(", brolly-server: 1.4.1")
	for installation, expected := range map[string]string{
		current:                            "0  all four",
		versions(""):                       "OperatorMissing the operator brolly-server is not installed",
		versions(", brolly-server: 1.3.9"): "Upgrading brolly-server is at 1.3.9",
		current + "FailedRollouts: [brolly-server]": "RolloutFailed the operator brolly-server does not start at 1.4.1",
		versions(", brolly-server: 1.2.0"):          "OperatorTooOld",
		versions(", brolly-server: 0.9.0"):          "OperatorTooOld",
		current + `Subscriptions: [` + umbrella + `, {metadata: {annotations: {olm.generated-by: p}}, spec: {name: brolly-server, channel: stable}},
			{metadata: {annotations: {olm.generated-by: p}}, spec: {name: another, channel: stable}}]`: "1  all four",
		current + `Subscriptions: [` + umbrella + `, {metadata: {name: mine}, spec: {name: brolly-server, channel: stable}}]`:                                                      `0 ChannelMismatch Subscription mine is on channel "stable"`,
		current + `Subscriptions: [{spec: {name: brolly-stack, channel: stable}}, {spec: {name: brolly-server}}]`:                                                                  "0  all four",
		current + `Subscriptions: [{metadata: {name: brolly}, spec: {name: brolly-stack}, status: {conditions: [{type: ResolutionFailed, status: "True", message: "no: b, a"}]}}]`: "ResolutionFailed OLM cannot continue with Subscription brolly: no: a, b",
	} {
		decoded := testkit.Decode[Installation](t, "{"+strings.ReplaceAll(installation, "\t", " ")+"}")
		summary := decoded.Summarize()
		if actual := fmt.Sprint(len(decoded.listChannelMismatches(true)), " ", summary.Reason, " ",
			summary.Message); !strings.Contains(actual, expected) {
			t.Errorf("%s:\n got %s\nexpected %s", installation, actual, expected)
		}
	}
}
